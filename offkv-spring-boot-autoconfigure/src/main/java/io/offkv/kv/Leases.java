package io.offkv.kv;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.Threads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a client its one lease, taken when first needed and again after it has ended. */
final class Leases {

    private static final Logger log = LoggerFactory.getLogger(Leases.class);
    private static final Duration REVOKE_ON_CLOSE = Duration.ofSeconds(2);

    private final Engine engine;

    /** Nothing but leases runs here, so nothing can starve a renewal. */
    private final ScheduledExecutorService renewals = Threads.timer("lease");

    private volatile @Nullable RenewedLease latest;
    private @Nullable CompletableFuture<RenewedLease> granting;

    Leases(Engine engine) {
        this.engine = engine;
    }

    @Nullable
    RenewedLease valid() {
        RenewedLease lease = latest;
        return lease != null && lease.isValid() ? lease : null;
    }

    CompletableFuture<RenewedLease> current() {
        CompletableFuture<RenewedLease> grant;
        synchronized (this) {
            RenewedLease lease = valid();
            if (lease != null) {
                return completedFuture(lease);
            }
            if (granting != null && !granting.isDone()) {
                return granting;
            }
            grant = new CompletableFuture<>();
            granting = grant;
        }
        request(grant);
        return grant;
    }

    /** Refuses a lease of another client, which this store could not use. */
    RenewedLease own(Lease lease) {
        if (lease instanceof RenewedLease renewed && renewed.belongsTo(engine)) {
            return renewed;
        }
        throw new InvalidTxnException("The transaction names a lease of another client");
    }

    private void request(CompletableFuture<RenewedLease> grant) {
        long sent = System.nanoTime();
        Call call = Call.async(engine.settings.timeout());
        Future<?> deadline = engine.cancellableAfter(
                call.remainingNanos(),
                () -> grant.completeExceptionally(new StoreUnavailableException("no lease was granted")));
        Futures.onEnd(grant, () -> deadline.cancel(false));
        Futures.onDone(
                Futures.attempt(() -> engine.store.grant(engine.settings.sessionTtl(), call)),
                granted -> adopt(new RenewedLease(engine, renewals, granted, sent), grant),
                // A lease that was granted unseen has no keys, so asking again is harmless.
                error -> grant.completeExceptionally(
                        error instanceof OutcomeUnknownException
                                ? new StoreUnavailableException("no lease was granted", error)
                                : error));
    }

    private void adopt(RenewedLease lease, CompletableFuture<RenewedLease> grant) {
        boolean wanted;
        synchronized (this) {
            wanted = !grant.isDone() && !engine.isClosed() && lease.isValid() && valid() == null;
            if (wanted) {
                latest = lease;
            }
        }
        if (wanted) {
            lease.keepAlive();
            grant.complete(lease);
        } else {
            lease.lapse();
            grant.completeExceptionally(new StoreUnavailableException("the lease was granted too late"));
        }
    }

    void close() {
        RenewedLease lease;
        synchronized (this) {
            lease = latest;
        }
        renewals.shutdown();
        if (lease != null) {
            try {
                lease.release(Call.async(REVOKE_ON_CLOSE))
                        .orTimeout(REVOKE_ON_CLOSE.toMillis(), TimeUnit.MILLISECONDS)
                        .join();
            } catch (CompletionException e) {
                log.info(
                        "{} could not be told that this client closes; its leased keys will lapse",
                        engine.describeStore());
            }
        }
    }
}
