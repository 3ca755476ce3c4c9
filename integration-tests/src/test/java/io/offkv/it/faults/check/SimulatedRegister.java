package io.offkv.it.faults.check;

import io.offkv.it.faults.history.Op;
import io.offkv.it.faults.history.Op.Kind;
import io.offkv.it.faults.history.Op.Result;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** A right register, which shares no code with the checker. A version of 0 is a missing key. */
record SimulatedRegister(long value, long version, long highest) {

    private static final SimulatedRegister EMPTY = new SimulatedRegister(0, 0, 0);
    private static final List<Kind> KINDS = List.of(Kind.READ, Kind.READ, Kind.SET, Kind.CAS, Kind.ERASE);
    private static final int STEP = 10;

    /** Calls that reach up to {@code overlap} neighbours on each side, of which a share have an unknown outcome. */
    static List<Op> history(Random random, int calls, int overlap, double unknownShare) {
        List<Op> ops = new ArrayList<>();
        List<Long> known = new ArrayList<>(List.of(0L));
        SimulatedRegister register = EMPTY;
        for (long i = 1; i <= calls; i++) {
            Kind kind = KINDS.get(random.nextInt(KINDS.size()));
            long expected = kind == Kind.SET || kind == Kind.READ || random.nextInt(3) == 0
                    ? 0
                    : known.get(Math.max(0, known.size() - 1 - random.nextInt(2)));
            boolean unknown = kind != Kind.READ && random.nextDouble() < unknownShare;
            Result result = register.resultOf(kind, expected);
            if (result == Result.OK && (!unknown || random.nextBoolean())) {
                register = register.after(kind, i, i);
            }
            long version = result == Result.OK && !unknown ? register.version : 0;
            if (version != 0) {
                known.add(version);
            }
            ops.add(new Op(
                    "c",
                    kind,
                    "/k",
                    expected,
                    kind == Kind.READ ? register.value : i,
                    version,
                    unknown ? Result.UNKNOWN : result,
                    i * STEP - random.nextInt(overlap * STEP),
                    i * STEP + random.nextInt(overlap * STEP),
                    0));
        }
        return ops;
    }

    /** Tries every order. */
    static boolean canExplain(List<Op> ops) {
        Map<Long, Long> versionsRead = new HashMap<>();
        ops.stream()
                .filter(op -> op.kind() == Kind.READ && op.isOk())
                .forEach(read -> versionsRead.put(read.value(), read.version()));
        return EMPTY.canExplain(ops, versionsRead);
    }

    private boolean canExplain(List<Op> rest, Map<Long, Long> versionsRead) {
        long firstEnd =
                rest.stream().filter(Op::isAnswered).mapToLong(Op::end).min().orElse(Long.MAX_VALUE);
        return firstEnd == Long.MAX_VALUE
                || rest.stream()
                        .filter(op -> op.start() <= firstEnd)
                        .anyMatch(op -> step(op, versionsRead)
                                .filter(next -> next.canExplain(
                                        rest.stream()
                                                .filter(other -> !other.equals(op))
                                                .toList(),
                                        versionsRead))
                                .isPresent());
    }

    private Optional<SimulatedRegister> step(Op op, Map<Long, Long> versionsRead) {
        Result result = resultOf(op.kind(), op.expected());
        if (result != (op.isAnswered() ? op.result() : Result.OK)) {
            return Optional.empty();
        }
        if (result != Result.OK) {
            return Optional.of(this);
        }
        long made = op.isAnswered() ? op.version() : versionsRead.getOrDefault(op.value(), -1L);
        boolean fits = switch (op.kind()) {
            case READ -> op.value() == value && op.version() == version;
            case ERASE -> true;
            default -> made == -1 || made > highest;
        };
        return fits ? Optional.of(after(op.kind(), op.value(), made)) : Optional.empty();
    }

    private Result resultOf(Kind kind, long expected) {
        if (kind == Kind.SET || (kind == Kind.CAS && expected == version)) {
            return Result.OK;
        }
        if (version == 0) {
            return Result.ABSENT;
        }
        return kind == Kind.READ || (kind == Kind.ERASE && (expected == 0 || expected == version))
                ? Result.OK
                : Result.REFUSED;
    }

    private SimulatedRegister after(Kind kind, long newValue, long newVersion) {
        return switch (kind) {
            case READ -> this;
            case ERASE -> new SimulatedRegister(0, 0, highest);
            default -> new SimulatedRegister(newValue, newVersion, Math.max(highest, newVersion));
        };
    }
}
