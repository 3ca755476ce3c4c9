package io.offkv.coordination;

import io.offkv.kv.KvException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The ways in which a thread waits at its seat. Each says whether the turn came, and throws if nobody can tell. */
final class Waits {

    /** A shorter wait could end before a healthy store has said whether the lock is free. */
    private static final long LEAST_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** As long as a call to the store takes by default before it fails. */
    private static final long ANSWER_NANOS = TimeUnit.SECONDS.toNanos(10);

    private Waits() {}

    static boolean forTurn(Seat seat) {
        try {
            seat.granted.join();
            return true;
        } catch (CompletionException e) {
            throw Futures.toKvException(e);
        }
    }

    static boolean forTurn(Seat seat, long nanos) throws InterruptedException {
        if (!completes(seat.granted, nanos)) {
            completes(seat.answered, nanos <= 0 ? ANSWER_NANOS : LEAST_NANOS - nanos);
        }
        return verdict(seat);
    }

    /** Waits for the store, but for no other holder, and is not interrupted. */
    static boolean forAnswer(Seat seat) {
        long deadline = System.nanoTime() + ANSWER_NANOS;
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    completes(seat.answered, deadline - System.nanoTime());
                    return verdict(seat);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static boolean verdict(Seat seat) {
        // The order matters: a grant completes both, and this one last.
        boolean answered = seat.answered.isDone();
        if (seat.granted.isDone()) {
            return forTurn(seat);
        }
        KvException trouble = seat.line.trouble();
        if (answered && trouble == null) {
            return false;
        }
        String what = "The store did not say in time whether " + seat.line.folder + " is free";
        throw new StoreUnavailableException(trouble == null ? what : what + ": " + trouble.getMessage(), trouble);
    }

    private static boolean completes(CompletableFuture<Void> future, long nanos) throws InterruptedException {
        try {
            future.get(Math.max(0, nanos), TimeUnit.NANOSECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (ExecutionException e) {
            throw Futures.toKvException(e);
        }
    }
}
