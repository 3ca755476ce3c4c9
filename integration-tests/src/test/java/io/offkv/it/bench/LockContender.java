package io.offkv.it.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.offkv.coordination.Locks;
import io.offkv.it.kit.Samples;
import io.offkv.kv.KvClient;
import java.util.Collections;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;

/** A process that, for each line "round threads millis", takes one lock as often as it can and prints the count. */
final class LockContender {

    private LockContender() {}

    public static void main(String[] args) throws Exception {
        Samples.Work turn = switch (args[0]) {
            case "offkv" -> turnAt(Locks.open(KvClient.open(args[1])).get("bench"));
            case "InterProcessMutex" ->
                turnAt(new InterProcessMutex(LockPeers.curator(Integer.parseInt(args[1])), "/mutex"));
            default ->
                turnAt(LockPeers.jdbcLocks(LockPeers.pool(Integer.parseInt(args[1])))
                        .obtain("bench"));
        };
        System.out.println("READY");
        ExecutorService pool = Executors.newCachedThreadPool();
        for (Scanner orders = new Scanner(System.in, UTF_8); orders.hasNext(); ) {
            int round = orders.nextInt();
            int threads = orders.nextInt();
            long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(orders.nextInt());
            Callable<Long> loop = () -> {
                long turns = 0;
                for (turn.run(); System.nanoTime() - end < 0; turn.run()) {
                    turns++;
                }
                return turns;
            };
            long total = 0;
            for (Future<Long> turns : pool.invokeAll(Collections.nCopies(threads, loop))) {
                total += turns.get();
            }
            System.out.println(total + " in round " + round + ";");
        }
        System.exit(0);
    }

    @SuppressWarnings("LockNotBeforeTry")
    private static Samples.Work turnAt(Lock lock) {
        return () -> {
            lock.lock();
            lock.unlock();
        };
    }

    private static Samples.Work turnAt(InterProcessMutex mutex) {
        return () -> {
            mutex.acquire();
            mutex.release();
        };
    }
}
