package io.offkv.coordination;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.kv.AsyncKvClient;
import io.offkv.kv.KvClient;
import io.offkv.kv.Lease;
import io.offkv.kv.spi.Threads;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One owner's lines, each kept only while somebody is in it, and what they share. */
final class Lines {

    /** After this long a store that does not answer is left to drop the places with the lease. */
    static final Duration FAREWELL = Duration.ofSeconds(2);

    final KvClient client;
    final AsyncKvClient async;
    final String owner;

    /** Turns are short and names countless, as with locks: folders are erased after use. */
    final boolean brief;

    final Sweeper sweeper = new Sweeper(this);

    private final Map<String, Line> byFolder = new ConcurrentHashMap<>();
    private final ScheduledExecutorService timer = Threads.timer("queue");
    private final CompletableFuture<Void> emptied = new CompletableFuture<>();
    private final AtomicReference<@Nullable Lease> lease = new AtomicReference<>();
    private volatile Future<?> leaseAlarm = completedFuture(false);
    private volatile boolean closed;

    Lines(KvClient client, String owner, boolean brief) {
        this.client = client;
        this.async = client.async();
        this.owner = owner;
        this.brief = brief;
    }

    /** This process, as {@code pid@host}. */
    static String processName() {
        try {
            return ProcessHandle.current().pid() + "@"
                    + InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return ProcessHandle.current().pid() + "@unknown";
        }
    }

    Seat join(String folder, boolean shared) {
        Seat seat = newSeat(folder, shared);
        seat.line.run(() -> seat.line.add(seat));
        return seat;
    }

    /** As {@link #join}, but may block, uninterruptibly, for one call to the store. */
    Seat joinBlocking(String folder, boolean shared) {
        Seat seat = newSeat(folder, shared);
        seat.line.runAndCommit(() -> seat.line.add(seat));
        return seat;
    }

    private Seat newSeat(String folder, boolean shared) {
        Line line = byFolder.compute(folder, (key, present) -> {
            Line joined = present == null ? new Line(this, folder) : present;
            joined.expected.incrementAndGet();
            return joined;
        });
        return new Seat(line, shared);
    }

    void retire(Line idle) {
        byFolder.computeIfPresent(
                idle.folder, (key, line) -> line.equals(idle) && line.expected.get() == 0 ? null : line);
        if (closed && byFolder.isEmpty()) {
            emptied.complete(null);
        }
    }

    int size() {
        return byFolder.size();
    }

    @Nullable
    Lease validLease() {
        Lease latest = lease.get();
        return latest != null && latest.isValid() ? latest : null;
    }

    CompletableFuture<Void> takeLease() {
        return async.lease().thenAccept(taken -> {
            if (!taken.equals(lease.getAndSet(taken))) {
                leaseAlarm = taken.onEnd(this::wakeAll);
                if (brief) {
                    sweeper.start(taken);
                }
            }
        });
    }

    Future<?> after(long nanos, Runnable task) {
        return timer.schedule(task, nanos, TimeUnit.NANOSECONDS);
    }

    boolean isClosed() {
        return closed;
    }

    void close() {
        closed = true;
        wakeAll();
        if (!byFolder.isEmpty()) {
            emptied.completeOnTimeout(null, FAREWELL.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        }
        leaseAlarm.cancel(false);
        timer.shutdown();
    }

    private void wakeAll() {
        byFolder.values().forEach(line -> line.run(() -> {}));
    }
}
