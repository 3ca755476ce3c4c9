package io.offkv.kv.spi;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A store whose native transaction is "if all of this holds now, write all of that". The steps of a commit are worked
 * out into that form here, once for all such stores.
 */
public interface ConditionalStore extends Store {

    /**
     * Applies the writes if every condition holds before any of them. A refusal has the index of the first condition
     * that did not hold, and any reason.
     *
     * @param conditions never on the root
     * @param writes of the kinds CREATE, CREATE_LEASED, UPDATE and ERASE; at most one for a key; parents first; may be
     *     empty. The conditions ensure that a key to create is absent and that a key to update exists.
     */
    CompletableFuture<Outcome> apply(
            List<Condition> conditions, List<Step> writes, @Nullable StoreLease lease, Call call);

    /** Whether a key that was just found missing has children. A store may know a quicker way than to list them. */
    default CompletableFuture<Boolean> isFolder(String key, Call call) {
        return children(key, call).thenApply(found -> !found.orElse(List.of()).isEmpty());
    }

    /** Takes one round trip when the keys to set exist and the parents of the keys to create do. */
    @Override
    default CompletableFuture<Outcome> commit(List<Step> steps, @Nullable StoreLease lease, Call call) {
        return new PlannedCommit(this, steps, lease, call).run();
    }
}
