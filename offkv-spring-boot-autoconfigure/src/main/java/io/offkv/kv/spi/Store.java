package io.offkv.kv.spi;

import io.offkv.kv.Entry;
import io.offkv.kv.KvException;
import io.offkv.kv.LeaseLostException;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.Snapshot;
import io.offkv.kv.StoreUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One kind of store. Keys are valid and within the limits, and never carry the URL's prefix: the store adds and
 * removes it. Reads are linearizable. A store connects, and creates its prefix or schema, when first needed.
 *
 * <p>No method blocks unless {@link Call#mayBlock()}. A future fails with a {@link KvException} that holds no secret
 * and no value. {@link StoreUnavailableException} says that a write was certainly not applied and never will be; the
 * client then tries again until the deadline, so a store fails at once, and moves to its next address for the next
 * try. A write that may have reached the server fails with {@link OutcomeUnknownException}.
 *
 * <p>Other tools can write keys without their parents. Such a missing parent is a <em>folder</em>: it has no entry,
 * yet it is listed, can be erased and can be given more children.
 */
public interface Store extends AutoCloseable {

    Limits limits();

    /** Succeeds if the credentials are accepted and a read could be served. Needs no right to any key. */
    CompletableFuture<?> ping(Call call);

    /** Never asked for the root. */
    CompletableFuture<Optional<Entry>> get(String key, Call call);

    /**
     * The full keys of the direct children, folders included, in any order; nothing if the key is neither there nor a
     * folder. The client drops duplicates and keys outside the grammar.
     */
    CompletableFuture<Optional<List<String>>> children(String key, Call call);

    CompletableFuture<Snapshot> tree(String key, Call call);

    /**
     * Applies all steps or none. No key is written twice or under an erased one. {@code lease} is given if a step
     * creates a leased key; if it has ended, fail with {@link LeaseLostException}.
     */
    CompletableFuture<Outcome> commit(List<Step> steps, @Nullable StoreLease lease, Call call);

    /** Erases a key that has no children, and says whether it did. A child created meanwhile must survive. */
    CompletableFuture<Boolean> eraseIfEmpty(String key, Call call);

    /** Reports the given subtrees as one, starting with a linearizable snapshot. No key is within another. */
    Feed watch(List<String> keys, FeedSink sink);

    CompletableFuture<StoreLease> grant(Duration ttl, Call call);

    default Optional<History> history() {
        return Optional.empty();
    }

    /** Ends every thread and connection, within a few seconds. */
    @Override
    void close();
}
