package io.offkv.discovery;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.kv.ClientClosedException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvException;
import io.offkv.kv.TxnFailedException;
import io.offkv.kv.spi.Backoff;
import io.offkv.kv.spi.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one instance's key as it is wanted, there or gone, and tries again for as long as it takes. */
final class Reconciler {

    private static final Logger log = LoggerFactory.getLogger(Reconciler.class);

    /** A null value asks for the key to be gone. */
    private record Wish(@Nullable String value, CompletableFuture<Boolean> tried) {}

    private final String key;
    private final ScheduledExecutorService thread;
    private final LeasedRecord record;
    private final Consumer<Reconciler> onGone;
    private volatile Wish wish = new Wish(null, completedFuture(true));
    private volatile @Nullable String failure;
    private @Nullable Future<?> next;
    private int failures;

    Reconciler(KvClient client, String key, ScheduledExecutorService thread, Consumer<Reconciler> onGone) {
        this.key = key;
        this.thread = thread;
        this.onGone = onGone;
        this.record = new LeasedRecord(client, key, this::wake);
    }

    /** The future tells how the next attempt ended. After a failure more attempts follow. */
    synchronized CompletableFuture<Boolean> want(@Nullable String value) {
        CompletableFuture<Boolean> earlier = wish.tried;
        wish = new Wish(value, new CompletableFuture<>());
        Futures.onDone(wish.tried, earlier::complete, earlier::completeExceptionally);
        wake();
        return wish.tried;
    }

    boolean isWanted() {
        return wish.value != null;
    }

    RegistrationState state() {
        String fault = record.fault();
        String cause = failure;
        if (fault == null) {
            return RegistrationState.REGISTERED;
        }
        return RegistrationState.missing(cause == null ? fault : fault + ": " + cause);
    }

    private synchronized void wake() {
        if (next != null) {
            next.cancel(false);
        }
        next = thread.schedule(this::reconcile, 0, TimeUnit.NANOSECONDS);
    }

    private synchronized void retry() {
        if (next == null) {
            next = thread.schedule(this::reconcile, Backoff.nanosAfter(failures), TimeUnit.NANOSECONDS);
        }
    }

    private synchronized Wish begin() {
        if (next != null) {
            next.cancel(false);
            next = null;
        }
        return wish;
    }

    private void reconcile() {
        Wish current = begin();
        try {
            apply(current.value);
            failures = 0;
            failure = null;
            current.tried.complete(true);
        } catch (ClientClosedException e) {
            current.tried.completeExceptionally(e);
        } catch (RuntimeException e) {
            failed(current, Futures.toKvException(e));
        }
    }

    private void apply(@Nullable String value) {
        if (value != null) {
            boolean missing = record.fault() != null;
            record.publish(value);
            if (missing) {
                log.info("Registered {}", key);
            }
        } else if (record.withdraw()) {
            record.close();
            onGone.accept(this);
        }
    }

    private void failed(Wish current, KvException error) {
        failures++;
        // A lost race, as with the store clearing up an old lease, is no failure until it keeps happening.
        if (!(error instanceof TxnFailedException) || failures > 3) {
            if (failure == null) {
                log.warn("{} cannot be updated, and will be tried again: {}", key, error.getMessage());
            }
            failure = error.getMessage();
            current.tried.completeExceptionally(error);
        }
        retry();
    }
}
