package io.offkv.it.faults.work;

import com.google.common.util.concurrent.Uninterruptibles;
import io.offkv.coordination.FencedLock;
import io.offkv.coordination.Locks;
import io.offkv.it.faults.history.Event;
import io.offkv.it.faults.history.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** The threads and watchers of one client. */
public final class Crew {

    public static final Duration LONG_TURN = Duration.ofSeconds(4);

    private static final int REGISTER_THREADS = 4;
    private static final int LONG_LOCKS = 3;
    private static final Duration HEARTBEAT = Duration.ofMillis(20);
    private static final Duration STALL = Duration.ofMillis(200);
    private static final Duration LONGEST_STEP = Duration.ofSeconds(90);

    private final Actor actor;
    private final Random seeds;
    private final List<Thread> threads = new ArrayList<>();
    private final Map<String, Long> progress = new ConcurrentHashMap<>();
    private final Map<String, Supplier<String>> views = new ConcurrentHashMap<>();
    private volatile boolean stopped;

    public Crew(Actor actor, long seed) {
        this.actor = actor;
        this.seeds = new Random(seed);
    }

    /** Starts what every client does. */
    public void start(Locks locks) {
        runOwn("heartbeat", HEARTBEAT, stallDetector());
        for (int i = 0; i < REGISTER_THREADS; i++) {
            runOwn("registers " + i, Duration.ZERO, new Registers(actor, random()));
        }
        runOwn("ledger", Duration.ofMillis(40), new Ledger(actor));
        runOwn("bank", Duration.ofMillis(40), new Bank(actor, random()));
        runOwn("leased key", Duration.ofMillis(50), new LeasedKey(actor));
        runOwn("new watches", Duration.ofMillis(300), BankWatcher.comingAndGoing(actor));
        runOwn("brief lock", Duration.ofMillis(100), locking(locks.get("brief"), Duration.ofMillis(20)));
        runOwn("brief lock again", Duration.ofMillis(100), locking(locks.get("brief"), Duration.ofMillis(20)));
        for (int i = 0; i < LONG_LOCKS; i++) {
            runShared("long lock " + i, Duration.ofMillis(500), locking(locks.get("long-" + i), LONG_TURN));
        }
        show("bank", BankWatcher.ofWholeBank(actor)::view);
        show("branches", BankWatcher.ofBothBranches(actor)::view);
    }

    public Random random() {
        return new Random(seeds.nextLong());
    }

    /** Work that must succeed on this very client once the faults end. */
    public void runOwn(String work, Duration rest, Workload workload) {
        runShared(actor.name() + " " + work, rest, workload);
    }

    /** Work that must succeed on some client once the faults end. */
    public void runShared(String work, Duration rest, Workload workload) {
        progress.put(work, Long.MIN_VALUE);
        Thread thread = new Thread(() -> loop(work, rest, workload), work);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    public void show(String subject, Supplier<String> view) {
        views.put(subject, view);
    }

    public Status status() {
        Map<String, String> now = new HashMap<>();
        views.forEach((subject, view) -> now.put(subject, view.get()));
        return new Status(actor.name(), Map.copyOf(progress), now);
    }

    /** Ends the work; the watchers go on. */
    public void stop() {
        stopped = true;
        long deadline = System.nanoTime() + LONGEST_STEP.toNanos();
        for (Thread thread : threads) {
            Uninterruptibles.joinUninterruptibly(thread, deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (thread.isAlive()) {
                Throwable where = new AssertionError(thread.getName() + " is in a call that never ends");
                where.setStackTrace(thread.getStackTrace());
                actor.surprise(where);
            }
        }
    }

    private void loop(String work, Duration rest, Workload workload) {
        try {
            while (!stopped) {
                long began = System.nanoTime();
                if (workload.step()) {
                    progress.put(work, began);
                }
                TimeUnit.NANOSECONDS.sleep(rest.toNanos());
            }
        } catch (InterruptedException | RuntimeException e) {
            actor.surprise(e);
        }
    }

    private Workload locking(FencedLock lock, Duration longestTurn) {
        return new Holder(actor, random(), longestTurn).locking(lock, LONG_TURN);
    }

    private Workload stallDetector() {
        AtomicLong last = new AtomicLong(System.nanoTime());
        return () -> {
            long now = System.nanoTime();
            long before = last.getAndSet(now);
            if (now - before > STALL.toNanos()) {
                actor.journal().add(new Event.Stall(actor.name(), before, now));
            }
            return true;
        };
    }
}
