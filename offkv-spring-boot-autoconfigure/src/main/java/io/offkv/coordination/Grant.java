package io.offkv.coordination;

import io.offkv.kv.Txn;
import io.offkv.kv.TxnFailedException;
import java.util.concurrent.Future;

/** One turn at a lock, or one term as leader. Once it has ended it stays so. Any thread may use it. */
public interface Grant {

    /** The fencing token: larger than that of every exclusive grant of this lock or election before. */
    long token();

    /** A check of the local monotonic clock, with no I/O and no lock, so it is false at once after a long pause. */
    boolean isHeld();

    /**
     * Adds a last step to the transaction, which makes it fail with {@link TxnFailedException} unless the store still
     * has this grant when it commits.
     *
     * @throws LockLostException if the grant is known to have ended
     */
    Txn guard(Txn txn);

    /**
     * Runs {@code action} once, on a thread of its own, if the grant ends in any way but by being given back; at once
     * if that has happened. Cancel the returned future to take the action back.
     */
    Future<?> onLost(Runnable action);
}
