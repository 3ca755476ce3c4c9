package io.offkv.kv.spi;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The deadline of one call, and whether its caller is waiting for it. */
public final class Call {

    private final long deadline;
    private final @Nullable Thread waiter;
    private volatile boolean abandoned;

    private Call(Duration timeout, @Nullable Thread waiter) {
        this.deadline = System.nanoTime() + timeout.toNanos();
        this.waiter = waiter;
    }

    public static Call async(Duration timeout) {
        return new Call(timeout, null);
    }

    /** A call whose result the current thread will wait for. */
    public static Call blocking(Duration timeout) {
        return new Call(timeout, Thread.currentThread());
    }

    /**
     * Whether this thread would only wait anyway. A store on a blocking driver may then do the work right here, which
     * saves two thread switches, provided that it returns by the deadline and that an interrupt does no harm.
     */
    public boolean mayBlock() {
        return Thread.currentThread().equals(waiter);
    }

    public long remainingNanos() {
        return abandoned ? 0 : Math.max(0, deadline - System.nanoTime());
    }

    /** At least 1, since drivers take 0 as "for ever". */
    public int remainingMillis() {
        return (int) Math.max(1, TimeUnit.NANOSECONDS.toMillis(remainingNanos()));
    }

    /** Once true, nothing more may be sent for this call. */
    public boolean isExpired() {
        return remainingNanos() == 0;
    }

    /** Brings the deadline forward to now. */
    public void abandon() {
        abandoned = true;
    }
}
