package io.offkv.coordination;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.kv.ClientClosedException;
import io.offkv.kv.spi.Futures;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A candidate's part in one election: it leads while it is first in the queue, and queues again after each term. */
public final class Election {

    /** Hears of each term's beginning and end, in order, on a thread that nothing else needs. */
    public interface Listener {

        void onGranted(Grant term);

        /** When the candidate steps down of its own accord, this comes before its successor is let in. */
        void onRevoked(Grant term);

        /** The candidate steps down once this completes. No new work should begin. Must not block. */
        default CompletableFuture<?> windDown() {
            return completedFuture(true);
        }
    }

    private static final Duration SLOWEST_LISTENER = Duration.ofSeconds(5);
    private static final long AFTER_REFUSAL_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Lines lines;
    private final String folder;
    private final Listener listener;
    private final Executor events;
    private volatile Optional<Grant> term = Optional.empty();
    private @Nullable Seat seat;
    private boolean campaigning;
    private CompletableFuture<?> steppingDown = completedFuture(true);

    /** Whether the listener has heard of the present term. Only events touch it. */
    private boolean announced;

    Election(Lines lines, String folder, Listener listener, Executor events) {
        this.lines = lines;
        this.folder = folder;
        this.listener = listener;
        this.events = events;
    }

    /** Joins the queue, and keeps at it through outages. Returns at once. */
    public synchronized void campaign() {
        campaigning = true;
        enter();
    }

    /** The present term, if this candidate leads. No I/O and no lock. */
    public Optional<Grant> term() {
        Optional<Grant> current = term;
        return current.isPresent() && current.get().isHeld() ? current : Optional.empty();
    }

    /** Asks the store, unless this candidate leads. */
    public CompletableFuture<Optional<Leader>> leader() {
        Optional<Grant> own = term();
        if (own.isPresent()) {
            return completedFuture(own.map(grant -> new Leader(lines.owner, grant.token(), true)));
        }
        return lines.async
                .tree(folder)
                .thenApply(queue -> new QueueView(folder, queue.entries().values())
                        .first()
                        .map(place -> {
                            long token = Layout.token(place.createdVersion(), 0);
                            String id = requireNonNull(queue.entries().get(place.key()))
                                    .text();
                            return new Leader(
                                    id,
                                    token,
                                    term().filter(now -> now.token() == token).isPresent());
                        }));
    }

    /** Ends the present term, if any, and goes to the back of the queue. */
    public synchronized CompletableFuture<?> resign() {
        return term.isPresent() ? stepDown() : steppingDown.copy();
    }

    /** Ends the present term, if any, and leaves the queue until the next {@link #campaign()}. */
    public synchronized CompletableFuture<?> withdraw() {
        campaigning = false;
        return stepDown();
    }

    private synchronized void enter() {
        if (campaigning && seat == null && steppingDown.isDone() && !lines.isClosed()) {
            Seat entered = lines.join(folder, false);
            seat = entered;
            Futures.onDone(entered.granted, granted -> won(entered), error -> refused(entered, error));
        }
    }

    private synchronized void won(Seat winner) {
        if (winner.equals(seat)) {
            term = Optional.of(winner);
            events.execute(() -> {
                announced = term().filter(winner::equals).isPresent();
                if (announced) {
                    listener.onGranted(winner);
                }
            });
            var unused = winner.onLost(() -> lost(winner));
        }
    }

    private synchronized void lost(Seat loser) {
        if (loser.equals(seat)) {
            seat = null;
            term = Optional.empty();
            var unused = announceEnd(loser);
            enter();
        }
    }

    private synchronized void refused(Seat refused, Throwable error) {
        if (refused.equals(seat)) {
            seat = null;
            if (!(error instanceof ClientClosedException)) {
                var unused = lines.after(AFTER_REFUSAL_NANOS, this::enter);
            }
        }
    }

    private CompletableFuture<?> stepDown() {
        Seat leaving = seat;
        if (leaving != null) {
            boolean led = term.isPresent();
            seat = null;
            term = Optional.empty();
            CompletableFuture<?> quiet = led
                    ? Futures.attempt(() -> listener.windDown().thenApply(done -> true))
                            .exceptionally(error -> false)
                            .thenCompose(done -> atMost(SLOWEST_LISTENER, announceEnd(leaving)))
                    : completedFuture(true);
            steppingDown = quiet.thenCompose(done -> atMost(Lines.FAREWELL, leaving.leave()));
            Futures.onEnd(steppingDown, this::enter);
        }
        return steppingDown.copy();
    }

    private CompletableFuture<Boolean> announceEnd(Seat ended) {
        CompletableFuture<Boolean> heard = new CompletableFuture<>();
        events.execute(() -> {
            try {
                if (announced) {
                    announced = false;
                    listener.onRevoked(ended);
                }
            } finally {
                heard.complete(true);
            }
        });
        return heard;
    }

    private static CompletableFuture<Boolean> atMost(Duration limit, CompletableFuture<Boolean> step) {
        return step.copy().completeOnTimeout(false, limit.toMillis(), TimeUnit.MILLISECONDS);
    }
}
