package io.offkv.kv.spi;

import io.offkv.kv.CompactedException;
import io.offkv.kv.Entry;
import io.offkv.kv.FutureRevisionException;
import io.offkv.kv.Snapshot;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The past of a store that keeps it. Revisions are above 0, and a write's version is its revision. A revision out of
 * reach fails with {@link CompactedException} or {@link FutureRevisionException}.
 */
public interface History {

    CompletableFuture<Optional<Entry>> get(String key, long revision, Call call);

    CompletableFuture<Snapshot> tree(String key, long revision, Call call);

    /** Reports every change to the subtree after {@code revision}: one {@link FeedSink#changed} a revision, no snapshot. */
    Feed replay(String key, long revision, FeedSink sink);
}
