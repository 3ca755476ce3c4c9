package io.offkv.store.postgres;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.offkv.kv.ClientClosedException;
import io.offkv.kv.KvException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Runs a few calls at a time, each on a session of its own. They must do no harm if tried twice. */
final class Lane {

    private final Pool pool;
    private final Semaphore turns;
    private final ThreadPoolExecutor threads;

    Lane(String job, int width, Pool pool) {
        this.pool = pool;
        this.turns = new Semaphore(width);
        this.threads = new ThreadPoolExecutor(
                width, width, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads.named(job));
        threads.allowCoreThreadTimeOut(true);
    }

    <T> CompletableFuture<T> run(Call call, Session.Work<T> work) {
        // Connecting is left to the lane's threads: no deadline can end the look-up of a host name.
        if (call.mayBlock() && awaitTurn(call)) {
            try {
                Session session = pool.takeIdle();
                if (session != null) {
                    return completedFuture(pool.use(session, call, work));
                }
            } catch (KvException e) {
                return failedFuture(e);
            } finally {
                turns.release();
            }
        }
        try {
            return CompletableFuture.supplyAsync(() -> runHere(call, work), threads);
        } catch (RejectedExecutionException closed) {
            return failedFuture(new ClientClosedException());
        }
    }

    boolean isIdle() {
        return turns.availablePermits() == threads.getCorePoolSize();
    }

    private <T> T runHere(Call call, Session.Work<T> work) {
        if (!awaitTurn(call)) {
            throw new StoreUnavailableException("earlier calls kept all connections busy");
        }
        try {
            return pool.use(pool.take(call), call, work);
        } finally {
            turns.release();
        }
    }

    private boolean awaitTurn(Call call) {
        try {
            return !call.isExpired() && turns.tryAcquire(call.remainingNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    void close() {
        threads.shutdown();
    }
}
