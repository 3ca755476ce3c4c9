package io.offkv.kv;

import io.offkv.kv.spi.Backoff;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.StoreLease;
import io.offkv.kv.spi.Threads;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One lease: its renewals, and the local deadline that they push forward. */
final class RenewedLease implements Lease {

    private static final Logger log = LoggerFactory.getLogger(RenewedLease.class);
    private static final int RENEWALS_PER_TTL = 4;

    /** A tenth of the TTL is left for a server whose clock runs faster than ours. */
    private static final int MARGINS_PER_TTL = 10;

    private final Engine engine;
    private final ScheduledExecutorService renewals;
    private final StoreLease granted;
    private final long trustedNanos;
    private final long periodNanos;
    private final Set<CompletableFuture<Boolean>> endActions = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean ended = new AtomicBoolean();
    private final AtomicLong newestRenewal = new AtomicLong();
    private final AtomicInteger failures = new AtomicInteger();
    private volatile long deadline;

    /** Set by whoever first sees the deadline passed, so that a late renewal cannot make a "no" a "yes" again. */
    private volatile boolean expired;

    RenewedLease(Engine engine, ScheduledExecutorService renewals, StoreLease granted, long sent) {
        this.engine = engine;
        this.renewals = renewals;
        this.granted = granted;
        long ttl = granted.ttl().toNanos();
        this.trustedNanos = ttl - ttl / MARGINS_PER_TTL;
        this.periodNanos = ttl / RENEWALS_PER_TTL;
        this.deadline = sent + trustedNanos;
    }

    @Override
    public boolean isValid() {
        if (!expired && System.nanoTime() - deadline >= 0) {
            expired = true;
        }
        return !expired;
    }

    @Override
    public Duration remaining() {
        return Duration.ofNanos(isValid() ? Math.max(0, deadline - System.nanoTime()) : 0);
    }

    @Override
    public Duration ttl() {
        return granted.ttl();
    }

    @Override
    @SuppressWarnings("CollectionUndefinedEquality") // Identity is what is meant.
    public Future<?> onEnd(Runnable action) {
        CompletableFuture<Boolean> end = new CompletableFuture<>();
        endActions.add(end);
        Futures.onDone(end, done -> run(action), cancelled -> endActions.remove(end));
        if (ended.get()) {
            end.complete(true);
            endActions.remove(end);
        }
        return end;
    }

    private void run(Runnable action) {
        if (engine.isClosed()) {
            // The listeners' pool may be gone by now.
            Threads.named("listener").newThread(action).start();
        } else {
            engine.listeners.execute(action);
        }
    }

    StoreLease granted() {
        return granted;
    }

    boolean belongsTo(Engine owner) {
        return engine.equals(owner);
    }

    void keepAlive() {
        renewAfter(0, deadline - trustedNanos + periodNanos - System.nanoTime());
        watchDeadline();
    }

    private void watchDeadline() {
        if (isValid()) {
            later(deadline - System.nanoTime(), this::watchDeadline);
        } else {
            lapse();
        }
    }

    /** Sends the renewal after number {@code previous}, unless another timer has done so first. */
    private void renewAfter(long previous, long nanos) {
        later(nanos, () -> {
            if (isValid() && newestRenewal.compareAndSet(previous, previous + 1)) {
                renew(previous + 1);
            }
        });
    }

    private void renew(long number) {
        long sent = System.nanoTime();
        // The next one is due whether or not this one is ever answered.
        renewAfter(number, periodNanos);
        Futures.onDone(
                Futures.attempt(() -> granted.renew(Call.async(Duration.ofNanos(periodNanos)))),
                alive -> renewed(alive, sent),
                error -> {
                    engine.reached(false);
                    renewAfter(number, Math.min(Backoff.nanosAfter(failures.incrementAndGet()), periodNanos / 4));
                });
    }

    private void renewed(boolean alive, long sent) {
        engine.reached(true);
        failures.set(0);
        if (!alive || !extend(sent + trustedNanos)) {
            lapse();
        }
    }

    private synchronized boolean extend(long newDeadline) {
        boolean valid = isValid();
        if (valid && newDeadline - deadline > 0) {
            deadline = newDeadline;
        }
        return valid;
    }

    /** Ends the lease here, and at the store once it can be reached, so that others need not wait for its keys. */
    void lapse() {
        if (end()) {
            log.warn("The lease at {} has ended; its keys, locks and leadership are lost", engine.describeStore());
            revoke(1);
        }
    }

    CompletableFuture<?> release(Call call) {
        end();
        return Futures.attempt(() -> granted.revoke(call));
    }

    private boolean end() {
        expired = true;
        if (ended.getAndSet(true)) {
            return false;
        }
        endActions.forEach(action -> action.complete(true));
        endActions.clear();
        return true;
    }

    private void revoke(int attempt) {
        Futures.onDone(Futures.attempt(() -> granted.revoke(Call.async(ttl()))), done -> {}, error -> {
            if (error instanceof StoreUnavailableException || error instanceof OutcomeUnknownException) {
                later(Backoff.nanosAfter(attempt), () -> revoke(attempt + 1));
            }
        });
    }

    private void later(long nanos, Runnable task) {
        var unused = renewals.schedule(task, nanos, TimeUnit.NANOSECONDS);
    }
}
