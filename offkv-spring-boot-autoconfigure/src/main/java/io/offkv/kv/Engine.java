package io.offkv.kv;

import io.offkv.kv.spi.History;
import io.offkv.kv.spi.Store;
import io.offkv.kv.spi.Threads;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** The parts of one client, and their life cycle. */
final class Engine {

    final KvSettings settings;
    final Store store;
    final Preflight preflight;
    final CallRunner calls;
    final Leases leases;

    /** Runs users' listeners. */
    final ExecutorService listeners = Threads.elastic("listener");

    private final String storeName;
    private final ScheduledExecutorService timer = Threads.timer("timer");
    private final Set<Watch> watches = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean connected;

    Engine(KvSettings settings, String storeName, Store store) {
        this.settings = settings;
        this.storeName = storeName;
        this.store = store;
        this.preflight = new Preflight(storeName, store.limits());
        this.calls = new CallRunner(this, settings.timeout());
        this.leases = new Leases(this);
    }

    /** Runs a short task that does not block, later. */
    void after(long nanos, Runnable task) {
        var unused = cancellableAfter(nanos, task);
    }

    Future<?> cancellableAfter(long nanos, Runnable task) {
        return timer.schedule(task, nanos, TimeUnit.NANOSECONDS);
    }

    History history() {
        return store.history().orElseThrow(() -> new HistoryUnsupportedException(storeName));
    }

    void track(Watch watch) {
        watches.add(watch);
        if (isClosed()) {
            watch.close();
            throw new ClientClosedException();
        }
    }

    void forget(Watch watch) {
        watches.remove(watch);
    }

    void reached(boolean store) {
        // Reading first keeps busy threads from fighting over the cache line.
        if (connected != store) {
            connected = store;
        }
    }

    ClientStatus status() {
        return new ClientStatus(storeName, settings.url().toString(), connected && !isClosed(), leases.valid());
    }

    String describeStore() {
        return storeName + " at " + settings.url();
    }

    boolean isClosed() {
        return closed.get();
    }

    void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        watches.forEach(Watch::close);
        leases.close();
        calls.close();
        store.close();
        timer.shutdown();
        listeners.shutdown();
    }
}
