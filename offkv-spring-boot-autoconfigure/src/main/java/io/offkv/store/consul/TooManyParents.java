package io.offkv.store.consul;

import io.offkv.kv.LimitExceededException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Condition;
import io.offkv.kv.spi.Outcome;
import io.offkv.kv.spi.Step;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A plan's conditions hold, but it does not fit one Consul transaction, because its puts have so many parents to
 * create. Those empty parents then go ahead, in transactions of their own.
 */
@SuppressWarnings("serial")
final class TooManyParents extends RuntimeException {

    private final List<Step> writes;

    private TooManyParents(List<Step> writes) {
        this.writes = writes;
    }

    /** Tries the conditions alone, so that a transaction that is bound to fail leaves no parent behind. */
    static Outcome refusal(List<Condition> conditions, List<Step> writes, Layout layout, KvApi api, Call call) {
        int done = 0;
        for (List<Condition> batch : KvApi.inBatches(conditions)) {
            if (new GuardedWrites(layout, batch, List.of(), null).send(api, call) instanceof Outcome.Refused refused) {
                return new Outcome.Refused(done + refused.index(), refused.reason());
            }
            done += batch.size();
        }
        if (writes.isEmpty()) {
            return new Outcome.Applied(0);
        }
        throw new TooManyParents(writes);
    }

    /** Returns how many parents there were. Any that another writer creates first are left to the next plan. */
    int createAhead(List<Step> steps, Layout layout, KvApi api, Call call) {
        Set<String> named =
                steps.stream().filter(Step::writesValue).map(Step::key).collect(Collectors.toSet());
        List<Op> parents = writes.stream()
                .filter(write -> write.kind() == Step.Kind.CREATE && !named.contains(write.key()))
                .map(write -> Op.create(layout.pathOf(write.key()), write.value()))
                .toList();
        if (parents.isEmpty()) {
            throw new LimitExceededException(
                    "The transaction needs more than " + KvApi.MAX_OPS + " operations, which is the limit on Consul");
        }
        for (List<Op> batch : KvApi.inBatches(parents)) {
            api.write(batch, call).requirePermitted(batch);
        }
        return parents.size();
    }
}
