package io.offkv.coordination;

import static java.util.Objects.requireNonNull;

import io.offkv.kv.KvException;
import io.offkv.kv.Lease;
import io.offkv.kv.Txn;
import io.offkv.kv.spi.Threads;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** One caller's claim, from joining a line until leaving it. Only its line changes it. */
final class Seat implements Grant {

    final Line line;
    final boolean shared;

    /** Fails if the store refuses for good. */
    final CompletableFuture<Void> granted = new CompletableFuture<>();

    /** Completes with {@link #granted}, or earlier when the seat is found blocked or the store fails. */
    final CompletableFuture<Void> answered = new CompletableFuture<>();

    /** Whether the store still had the claim, as far as is known. */
    final CompletableFuture<Boolean> left = new CompletableFuture<>();

    /** Whether somebody else has been seen in the way. */
    volatile boolean blocked;

    /** The order of arrival in its line. */
    long number;

    @Nullable
    Ticket ticket;

    private final Set<FutureTask<?>> lossActions = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Turn turn;
    private volatile boolean over;
    private volatile boolean lost;
    private volatile boolean guarded;

    private record Turn(String key, long version, long token, Lease lease) {}

    Seat(Line line, boolean shared) {
        this.line = line;
        this.shared = shared;
    }

    @Override
    public long token() {
        return requireNonNull(turn).token();
    }

    @Override
    public boolean isHeld() {
        Turn current = turn;
        return current != null && !over && current.lease().isValid();
    }

    @Override
    public Txn guard(Txn txn) {
        // Set before the check, so that a release on another thread cannot miss it.
        guarded = true;
        requireHeld();
        Turn current = requireNonNull(turn);
        return txn.check(current.key(), current.version());
    }

    @Override
    public Future<?> onLost(Runnable action) {
        FutureTask<Boolean> task =
                new FutureTask<>(() -> Threads.named("lost").newThread(action).start(), true) {
                    @Override
                    protected void done() {
                        lossActions.remove(this);
                    }
                };
        lossActions.add(task);
        if (lost) {
            runLossActions();
        }
        return task;
    }

    void requireHeld() {
        if (!isHeld()) {
            throw new LockLostException(line.folder);
        }
    }

    /** Gives up the wait or the turn. */
    CompletableFuture<Boolean> leave() {
        over = true;
        line.run(() -> line.remove(this));
        return left;
    }

    /** Ends the turn, waits for the store, and says whether it was held to the end. */
    boolean release() {
        over = true;
        line.runAndCommit(() -> line.remove(this));
        return left.join();
    }

    boolean hasHadTurn() {
        return turn != null;
    }

    /** Whether a transaction that only this turn may commit could still be on its way. */
    boolean hasGuarded() {
        return guarded;
    }

    void grant(Ticket from, long token) {
        // The key's being there tells the turn, unless another seat is to have it afterwards.
        boolean sharesKey = !shared && from.seats.size() > 1;
        turn = new Turn(from.key, sharesKey ? from.version : 0, token, from.lease);
        granted.complete(null);
        answered.complete(null);
    }

    void refuse(KvException error) {
        ticket = null;
        granted.completeExceptionally(error);
        answered.completeExceptionally(error);
    }

    void lose() {
        ticket = null;
        over = true;
        lost = true;
        left.complete(false);
        runLossActions();
    }

    private void runLossActions() {
        lossActions.forEach(FutureTask::run);
    }
}
