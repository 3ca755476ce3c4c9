package io.offkv.store.etcd;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.offkv.kv.KvException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The one thread that does a link's I/O, runs its timers and owns its watches. It drops tasks once closed. */
final class EventThread implements Executor {

    private final EventLoop loop;

    EventThread(String job) {
        // Not a group of loops: ending one starts Netty's global thread, which is no daemon.
        loop = new SingleThreadIoEventLoop(
                null, new DefaultThreadFactory("offkv-" + job, true), NioIoHandler.newFactory());
    }

    EventLoop loop() {
        return loop;
    }

    @Override
    public void execute(Runnable task) {
        try {
            loop.execute(task);
        } catch (RejectedExecutionException closed) {
            // The client has failed its calls and closed its watches by now.
        }
    }

    Future<?> after(long nanos, Runnable task) {
        try {
            return loop.schedule(task, nanos, TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException closed) {
            return failedFuture(closed);
        }
    }

    /** Runs one of the two actions on this thread when the future ends. */
    <T> void onDone(CompletableFuture<T> future, Consumer<T> onValue, Consumer<KvException> onError) {
        Futures.onDone(
                future,
                value -> execute(() -> onValue.accept(value)),
                error -> execute(() -> onError.accept(Futures.toKvException(error))));
    }

    /** Waits for what must come before a request, but only until the deadline, when the request is known to be unsent. */
    <T> CompletableFuture<T> within(Call call, CompletableFuture<T> needed, String otherwise) {
        if (needed.isDone()) {
            return needed;
        }
        CompletableFuture<T> bounded = needed.copy();
        Future<?> deadline = after(
                call.remainingNanos(), () -> bounded.completeExceptionally(new StoreUnavailableException(otherwise)));
        Futures.onEnd(bounded, () -> deadline.cancel(false));
        return bounded;
    }

    void close() {
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
    }
}
