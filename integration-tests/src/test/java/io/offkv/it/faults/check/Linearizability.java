package io.offkv.it.faults.check;

import io.offkv.it.faults.history.Journal;
import io.offkv.it.faults.history.Op;
import io.offkv.it.faults.history.Op.Kind;
import io.offkv.it.faults.history.Op.Result;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Each key behaves as one register on which calls take effect at one instant each, and whose version only grows. */
public final class Linearizability {

    private static final int CALLS_SHOWN = 25;

    private Linearizability() {}

    public static List<String> violations(Journal journal) {
        return journal.all(Op.class).stream()
                .filter(op -> op.kind().isOnRegister() && op.result() != Result.NOT_DONE)
                .collect(Collectors.groupingBy(Op::key))
                .values()
                .stream()
                .flatMap(ops -> OrderSearch.firstImpossible(settled(ops)).map(op -> describe(op, ops)).stream())
                .toList();
    }

    /** Values are unique, so an unknown write whose value was read did happen, before the first such read ended. */
    private static List<Op> settled(List<Op> ops) {
        Map<Long, Op> firstReads = new HashMap<>();
        for (Op op : ops) {
            if (op.kind() == Kind.READ && op.isOk()) {
                firstReads.merge(op.value(), op, (a, b) -> a.end() <= b.end() ? a : b);
            }
        }
        return ops.stream()
                .map(op -> op.result() == Result.UNKNOWN
                                && (op.kind() == Kind.SET || op.kind() == Kind.CAS)
                                && firstReads.containsKey(op.value())
                        ? op.confirmedBy(firstReads.get(op.value()))
                        : op)
                .toList();
    }

    private static String describe(Op impossible, List<Op> ops) {
        List<Op> before = ops.stream()
                .filter(op -> op.start() <= impossible.end())
                .sorted(Comparator.comparingLong(Op::end))
                .toList();
        return before.subList(Math.max(0, before.size() - CALLS_SHOWN), before.size()).stream()
                .map(Op::toString)
                .collect(
                        Collectors.joining("\n    ", "No order of calls explains " + impossible + ", among\n    ", ""));
    }
}
