package io.offkv.kv;

import java.time.Duration;
import java.util.concurrent.Future;

/** What keeps a client's leased keys alive. Once ended it stays so, and the client takes a new one when needed. */
public interface Lease {

    /**
     * Whether the store must still be keeping this lease's keys. A check of the local monotonic clock, with no I/O
     * and no lock, so it is false at once on waking from a long pause.
     */
    boolean isValid();

    /** How long this stays valid with no further renewal; zero once it has ended. */
    Duration remaining();

    /** The time to live that the store granted, which may differ from the one asked for. */
    Duration ttl();

    /**
     * Runs {@code action} once, on a thread of its own, when the lease lapses or the client closes; at once if that
     * has happened. Cancel the returned future to take the action back.
     */
    Future<?> onEnd(Runnable action);
}
