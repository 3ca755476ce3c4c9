package io.offkv.kv.spi;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Makes offkv's threads: daemons, named {@code offkv-<job>-<n>}. */
public final class Threads {

    private static final AtomicInteger NUMBERS = new AtomicInteger();

    private Threads() {}

    public static ThreadFactory named(String job) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        return task -> adopt(new Thread(task), job, loader);
    }

    /** One thread, which forgets cancelled tasks at once and drops those given after shutdown. */
    public static ScheduledExecutorService timer(String job) {
        ScheduledThreadPoolExecutor timer =
                new ScheduledThreadPoolExecutor(1, named(job), new ThreadPoolExecutor.DiscardPolicy());
        timer.setRemoveOnCancelPolicy(true);
        timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        return timer;
    }

    /** A thread for each task that is running, so that none waits for another. Drops tasks given after shutdown. */
    public static ExecutorService elastic(String job) {
        return new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                10,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                named(job),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    /** A few threads for many short tasks, and more while tasks wait for futures. */
    public static ExecutorService workStealing(String job) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        return new ForkJoinPool(
                Math.max(4, Runtime.getRuntime().availableProcessors()),
                pool -> adopt(ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool), job, loader),
                null,
                true);
    }

    private static <T extends Thread> T adopt(T thread, String job, @Nullable ClassLoader loader) {
        thread.setName("offkv-" + job + "-" + NUMBERS.incrementAndGet());
        thread.setDaemon(true);
        thread.setContextClassLoader(loader);
        return thread;
    }
}
