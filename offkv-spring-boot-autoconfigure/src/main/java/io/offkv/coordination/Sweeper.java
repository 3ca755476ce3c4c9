package io.offkv.coordination;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.kv.Keys;
import io.offkv.kv.Lease;
import io.offkv.kv.NoEntryException;
import io.offkv.kv.spi.Backoff;
import io.offkv.kv.spi.Futures;
import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Erases what the ordinary course of a queue cannot: the folders of crashed holders, and places written too late. */
final class Sweeper {

    private static final Logger log = LoggerFactory.getLogger(Sweeper.class);
    private static final long PERIOD_NANOS = TimeUnit.MINUTES.toNanos(10);

    /** Longer than TCP goes on delivering a request whose sender has given up. */
    private static final long LATEST_WRITE_NANOS = TimeUnit.MINUTES.toNanos(20);

    private final Lines lines;
    private final AtomicBoolean sweeping = new AtomicBoolean();

    Sweeper(Lines lines) {
        this.lines = lines;
    }

    /** The first sweep comes when the lease of a process that crashed just before this one began has surely lapsed. */
    void start(Lease lease) {
        if (!sweeping.getAndSet(true)) {
            var unused = lines.after(3 * lease.ttl().toNanos(), this::sweep);
        }
    }

    /** The write that makes this ticket's key got no reply and has not been applied, but it still may be. */
    void eraseIfItArrives(Ticket ticket) {
        CompletableFuture<Void> arrived = Futures.attempt(() -> lines.client.whenExistenceDiffers(ticket.key, false));
        Future<?> lapse = ticket.lease.onEnd(() -> arrived.cancel(false));
        Future<?> limit = lines.after(LATEST_WRITE_NANOS, () -> arrived.cancel(false));
        Futures.onEnd(arrived, () -> {
            lapse.cancel(false);
            limit.cancel(false);
        });
        Futures.onDone(arrived, late -> erase(ticket, 1), never -> {});
    }

    private void erase(Ticket ticket, int attempt) {
        Futures.onDone(lines.async.erase(ticket.key), erased -> {}, error -> {
            if (!(error instanceof NoEntryException) && ticket.lease.isValid()) {
                var unused = lines.after(Backoff.nanosAfter(attempt), () -> erase(ticket, attempt + 1));
            }
        });
    }

    private void sweep() {
        CompletableFuture<Boolean> swept = lines.async.tree(Layout.LOCKS).thenCompose(locks -> {
            Set<String> keys = locks.entries().keySet();
            Set<String> parents = keys.stream().map(Keys::parent).collect(Collectors.toSet());
            Iterator<String> empty = keys.stream()
                    .filter(key -> Keys.parent(key).equals(Layout.LOCKS) && !parents.contains(key))
                    .iterator();
            return Futures.repeat(() -> empty.hasNext()
                    ? lines.async.eraseIfEmpty(empty.next()).thenApply(erased -> Optional.<Boolean>empty())
                    : completedFuture(Optional.of(true)));
        });
        Futures.onDone(swept, done -> {}, error -> log.debug("Empty lock folders stay until the next sweep", error));
        var unused = lines.after(PERIOD_NANOS, this::sweep);
    }
}
