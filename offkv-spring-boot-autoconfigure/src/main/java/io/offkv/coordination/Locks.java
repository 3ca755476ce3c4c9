package io.offkv.coordination;

import io.offkv.kv.ClientClosedException;
import io.offkv.kv.KvClient;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Gives locks by name. Everyone on the same store and prefix shares them. A name is any text that is not blank, and a
 * lock that nobody holds or waits for takes no room, here or in the store. Thread-safe.
 */
public final class Locks implements AutoCloseable {

    record Holder(String name, Thread thread) {}

    /** One thread's seat, and how often it has taken each side of the lock. */
    static final class Holding {
        final Seat seat;
        final Instant since = Instant.now();
        long reads;
        long writes;

        Holding(Seat seat) {
            this.seat = seat;
        }
    }

    private record Pair(FencedLock readLock, FencedLock writeLock) implements FencedReadWriteLock {}

    final Lines lines;
    final Map<Holder, Holding> holdings = new ConcurrentHashMap<>();
    final List<LockObserver> observers = new CopyOnWriteArrayList<>();

    private Locks(Lines lines) {
        this.lines = lines;
    }

    /** The client stays the caller's to close, after this. */
    public static Locks open(KvClient client) {
        return new Locks(new Lines(client, Lines.processName(), true));
    }

    /** The exclusive lock of this name, which is also the write lock of {@link #readWrite}. No I/O. */
    public FencedLock get(String name) {
        return new QueuedLock(this, name, false);
    }

    public FencedReadWriteLock readWrite(String name) {
        return new Pair(new QueuedLock(this, name, true), get(name));
    }

    /** What the threads of this process hold now, by name. No I/O. */
    public List<HeldLock> held() {
        List<HeldLock> held = new ArrayList<>();
        holdings.forEach((holder, holding) -> {
            Seat seat = holding.seat;
            if (seat.isHeld()) {
                held.add(new HeldLock(
                        holder.name(),
                        seat.shared,
                        seat.token(),
                        holder.thread().getName(),
                        holding.since));
            }
        });
        held.sort(Comparator.comparing(HeldLock::name).thenComparingLong(HeldLock::token));
        return held;
    }

    public void addObserver(LockObserver observer) {
        observers.add(observer);
    }

    /** Ends every wait with {@link ClientClosedException}. Locks that are still held are lost. */
    @Override
    public void close() {
        lines.close();
    }
}
