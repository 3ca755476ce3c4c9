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

    private Waits() {}

    static boolean forTurn(Seat seat) {
        join(seat.granted);
        return true;
    }

    /** Counts from {@code began}, since joining the line can make a thread do the line's work first. */
    static boolean forTurn(Seat seat, long nanos, long began) throws InterruptedException {
        if (!completes(seat.granted, Math.max(0, nanos) - (System.nanoTime() - began))) {
            completes(seat.answered, nanos <= 0 ? Long.MAX_VALUE : LEAST_NANOS - nanos);
        }
        return verdict(seat);
    }

    /** Waits for the store, but for no other holder, and is not interrupted. */
    static boolean forAnswer(Seat seat) {
        join(seat.answered);
        return verdict(seat);
    }

    private static boolean verdict(Seat seat) {
        if (seat.granted.isDone()) {
            return forTurn(seat);
        }
        KvException trouble = seat.line.trouble();
        if (seat.blocked && trouble == null) {
            return false;
        }
        String what = "The store did not say in time whether " + seat.line.folder + " is free";
        throw new StoreUnavailableException(trouble == null ? what : what + ": " + trouble.getMessage(), trouble);
    }

    private static void join(CompletableFuture<Void> future) {
        try {
            future.join();
        } catch (CompletionException e) {
            throw Futures.toKvException(e);
        }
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
