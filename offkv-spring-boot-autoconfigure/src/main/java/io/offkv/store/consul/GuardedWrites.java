package io.offkv.store.consul;

import static java.util.Objects.requireNonNull;

import io.offkv.kv.KvException;
import io.offkv.kv.LeaseLostException;
import io.offkv.kv.TxnFailedException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Condition;
import io.offkv.kv.spi.Outcome;
import io.offkv.kv.spi.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Conditions and writes as one Consul transaction, of at most three operations for each of the client's steps. */
final class GuardedWrites {

    private static final int NO_CONDITION = -1;

    /** The conditions that an operation's failure breaks, by whether the key was missing. */
    private record Meaning(int ifMissing, int otherwise) {}

    private final Layout layout;
    private final List<Op> ops = new ArrayList<>();
    private final List<Meaning> meanings = new ArrayList<>();
    private final boolean readsOnly;

    GuardedWrites(Layout layout, List<Condition> conditions, List<Step> writes, @Nullable Session session) {
        this.layout = layout;
        this.readsOnly = writes.isEmpty();
        Set<String> created = writes.stream()
                .filter(step -> step.kind() == Step.Kind.CREATE)
                .map(Step::key)
                .collect(Collectors.toSet());
        for (int i = 0; i < conditions.size(); i++) {
            Condition condition = conditions.get(i);
            String path = layout.pathOf(condition.key());
            switch (condition.kind()) {
                case ABSENT -> {
                    if (!created.contains(condition.key())) {
                        add(Op.checkAbsent(path), i);
                    }
                }
                case EXISTS -> {
                    if (!checksVersionOf(condition.key(), conditions, i + 1)) {
                        add(Op.get(path), i);
                    }
                }
                case UNLEASED -> add(Op.checkUnleased(path), i);
                case VERSION -> {
                    int exists = indexOf(Condition.Kind.EXISTS, condition.key(), conditions);
                    ops.add(Op.checkVersion(path, condition.version()));
                    meanings.add(new Meaning(exists == NO_CONDITION ? i : exists, i));
                }
            }
        }
        writes.forEach(step -> addWrite(step, conditions, session));
    }

    private static boolean checksVersionOf(String key, List<Condition> conditions, int index) {
        return index < conditions.size()
                && conditions.get(index).kind() == Condition.Kind.VERSION
                && conditions.get(index).key().equals(key);
    }

    private static int indexOf(Condition.Kind kind, String key, List<Condition> conditions) {
        return conditions.indexOf(new Condition(kind, key, 0));
    }

    private void addWrite(Step step, List<Condition> conditions, @Nullable Session session) {
        String path = layout.pathOf(step.key());
        switch (step.kind()) {
            case CREATE -> add(Op.create(path, step.value()), indexOf(Condition.Kind.ABSENT, step.key(), conditions));
            case CREATE_LEASED ->
                add(Op.setLeased(path, step.value(), requireNonNull(session).id()), NO_CONDITION);
            case ERASE -> {
                add(Op.delete(path), NO_CONDITION);
                add(Op.deleteAll(Layout.below(path)), NO_CONDITION);
            }
            default -> add(Op.set(path, step.value()), NO_CONDITION);
        }
    }

    private void add(Op op, int condition) {
        ops.add(op);
        meanings.add(new Meaning(condition, condition));
    }

    boolean fits() {
        return ops.size() <= KvApi.MAX_OPS;
    }

    Outcome send(KvApi api, Call call) {
        if (ops.isEmpty()) {
            return new Outcome.Applied(0);
        }
        TxnReply reply = readsOnly ? api.read(ops, call) : api.write(ops, call).requirePermitted(ops);
        return reply.isApplied() ? new Outcome.Applied(reply.newestVersion()) : refusal(reply.failures());
    }

    private Outcome refusal(List<TxnReply.Failure> failures) {
        if (failures.stream().anyMatch(TxnReply.Failure::isLostSession)) {
            throw new LeaseLostException();
        }
        int first = failures.stream()
                .mapToInt(failure -> failure.isMissingKey()
                        ? meanings.get(failure.op()).ifMissing
                        : meanings.get(failure.op()).otherwise)
                .filter(condition -> condition != NO_CONDITION)
                .min()
                .orElseThrow(() -> new KvException(
                        "Consul refused the transaction: " + failures.get(0).what()));
        return new Outcome.Refused(first, TxnFailedException.Reason.VERSION_MISMATCH);
    }
}
