package io.offkv.coordination;

import io.offkv.coordination.LockObserver.Outcome;
import io.offkv.coordination.Locks.Holder;
import io.offkv.coordination.Locks.Holding;
import io.offkv.kv.Txn;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/** One side of one lock. It has no state of its own, so any number of these can stand for the same lock. */
final class QueuedLock implements FencedLock {

    private final Locks locks;
    private final String name;
    private final String folder;
    private final boolean shared;

    /** Waits for a seat's turn, and says whether it came. */
    private interface Wait<E extends Exception> {
        boolean until(Seat seat) throws E;
    }

    QueuedLock(Locks locks, String name, boolean shared) {
        this.locks = locks;
        this.name = name;
        this.folder = Layout.lock(name);
        this.shared = shared;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public void lock() {
        take(false, Waits::forTurn);
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        tryLock(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    }

    @Override
    public boolean tryLock() {
        return take(false, Waits::forAnswer);
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        long began = System.nanoTime();
        return take(true, seat -> Waits.forTurn(seat, unit.toNanos(time), began));
    }

    @Override
    public Hold acquire() throws InterruptedException {
        lockInterruptibly();
        return new OneHold(grant());
    }

    @Override
    public Optional<Hold> tryAcquire(Duration wait) throws InterruptedException {
        return tryLock(TimeUnit.NANOSECONDS.convert(wait), TimeUnit.NANOSECONDS)
                ? Optional.of(new OneHold(grant()))
                : Optional.empty();
    }

    @Override
    public void unlock() {
        Holding holding = requireHolding();
        count(holding, -1);
        if (holding.reads + holding.writes > 0) {
            holding.seat.requireHeld();
            return;
        }
        locks.holdings.remove(holder());
        if (!holding.seat.release()) {
            throw new LockLostException(folder);
        }
    }

    @Override
    public boolean isHeldByCurrentThread() {
        Holding holding = holding();
        return holding != null && holding.seat.isHeld();
    }

    @Override
    public Grant grant() {
        return requireHolding().seat;
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("A lock across processes has no conditions");
    }

    @Override
    public String toString() {
        return (shared ? "read lock " : "lock ") + name;
    }

    private <E extends Exception> boolean take(boolean interruptible, Wait<E> wait) throws E {
        Holding holding = locks.holdings.get(holder());
        if (holding == null) {
            Seat seat = queue(interruptible, wait);
            if (seat == null) {
                return false;
            }
            holding = new Holding(seat);
            locks.holdings.put(holder(), holding);
        } else if (holding.seat.shared && !shared) {
            throw new IllegalMonitorStateException(
                    "This thread holds the read lock " + name + ", so it would wait for the write lock for ever");
        } else {
            holding.seat.requireHeld();
        }
        count(holding, 1);
        return true;
    }

    private <E extends Exception> @Nullable Seat queue(boolean interruptible, Wait<E> wait) throws E {
        long began = System.nanoTime();
        Seat seat = interruptible ? locks.lines.join(folder, shared) : locks.lines.joinBlocking(folder, shared);
        Outcome outcome = Outcome.FAILED;
        try {
            outcome = wait.until(seat) ? Outcome.ACQUIRED : Outcome.BUSY;
            return outcome == Outcome.ACQUIRED ? seat : null;
        } catch (Exception e) {
            outcome = e instanceof InterruptedException ? Outcome.INTERRUPTED : Outcome.FAILED;
            throw e;
        } finally {
            if (outcome != Outcome.ACQUIRED) {
                var unused = seat.leave();
            }
            for (LockObserver observer : locks.observers) {
                observer.onWait(shared, outcome, System.nanoTime() - began);
            }
        }
    }

    private void count(Holding holding, int change) {
        if (shared) {
            holding.reads += change;
        } else {
            holding.writes += change;
        }
    }

    private @Nullable Holding holding() {
        Holding holding = locks.holdings.get(holder());
        return holding != null && (shared ? holding.reads : holding.writes) > 0 ? holding : null;
    }

    private Holding requireHolding() {
        Holding holding = holding();
        if (holding == null) {
            throw new IllegalMonitorStateException("This thread has not taken the " + this);
        }
        return holding;
    }

    private Holder holder() {
        return new Holder(name, Thread.currentThread());
    }

    private final class OneHold implements Hold {

        private final Grant grant;
        private final Thread owner = Thread.currentThread();
        private boolean closed;

        OneHold(Grant grant) {
            this.grant = grant;
        }

        @Override
        public long token() {
            return grant.token();
        }

        @Override
        public boolean isHeld() {
            return grant.isHeld();
        }

        @Override
        public Txn guard(Txn txn) {
            return grant.guard(txn);
        }

        @Override
        public Future<?> onLost(Runnable action) {
            return grant.onLost(action);
        }

        @Override
        public void close() {
            if (!owner.equals(Thread.currentThread())) {
                throw new IllegalMonitorStateException(
                        "Only the thread that took the " + QueuedLock.this + " can release it");
            }
            if (!closed) {
                closed = true;
                unlock();
            }
        }
    }
}
