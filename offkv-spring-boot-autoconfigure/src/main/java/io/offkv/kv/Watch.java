package io.offkv.kv;

import java.util.concurrent.CompletableFuture;

/** A running watch. */
public interface Watch extends AutoCloseable {

    /**
     * Completes with the first snapshot, once the listener has had it. Fails if the store refuses, or gives none
     * within the client's timeout; the watch then still keeps trying until it is closed.
     */
    CompletableFuture<Snapshot> started();

    /** Stops the watch. A listener call that is under way may still finish. */
    @Override
    void close();
}
