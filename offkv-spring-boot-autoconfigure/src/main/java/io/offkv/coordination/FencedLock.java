package io.offkv.coordination;

import io.offkv.kv.KvException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.Lock;

/**
 * A lock across threads and processes: re-entrant per thread, and first come first served. It has no conditions.
 *
 * <p>A wait goes on through outages of the store, and ends with a {@link KvException} if the store refuses or the client
 * closes. {@code tryLock} returns false only if somebody else was in the way: if the store could not tell, it throws.
 * {@code unlock}, and taking the lock again, throw {@link LockLostException} if the lock was lost meanwhile.
 */
public interface FencedLock extends Lock {

    /** The lock as held. Closing it unlocks, once, and must be done by the thread that locked. */
    interface Hold extends Grant, AutoCloseable {
        @Override
        void close();
    }

    String name();

    /** As {@link #lockInterruptibly()}, for try-with-resources. */
    Hold acquire() throws InterruptedException;

    /** As {@link #tryLock(long, TimeUnit)}, for try-with-resources. */
    Optional<Hold> tryAcquire(Duration wait) throws InterruptedException;

    /** False too if the lock was lost. No I/O. */
    boolean isHeldByCurrentThread();

    /**
     * The current thread's grant.
     *
     * @throws IllegalMonitorStateException if it has not locked
     */
    Grant grant();

    /** The fencing token of the current thread's grant. */
    default long token() {
        return grant().token();
    }
}
