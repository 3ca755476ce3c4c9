package io.offkv.store.consul;

import io.offkv.kv.spi.Threads;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Runs blocking requests a few at a time, since each takes one of the connections that Consul allows a host. */
final class Workers {

    private final Semaphore slots;
    private final ThreadPoolExecutor threads;

    Workers(String job, int size) {
        slots = new Semaphore(size, true);
        threads = new ThreadPoolExecutor(
                size,
                size,
                10,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                Threads.named(job),
                new ThreadPoolExecutor.DiscardPolicy());
        threads.allowCoreThreadTimeOut(true);
    }

    /** Saves two thread switches if there is a free slot. */
    void runHereOrLater(Runnable task) {
        if (threads.getQueue().isEmpty() && slots.tryAcquire()) {
            runInSlot(task);
        } else {
            runLater(task);
        }
    }

    void runLater(Runnable task) {
        threads.execute(() -> {
            slots.acquireUninterruptibly();
            runInSlot(task);
        });
    }

    private void runInSlot(Runnable task) {
        try {
            task.run();
        } finally {
            slots.release();
        }
    }

    void close() {
        threads.shutdownNow();
    }
}
