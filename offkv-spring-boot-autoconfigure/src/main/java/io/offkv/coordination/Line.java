package io.offkv.coordination;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.offkv.kv.ClientClosedException;
import io.offkv.kv.KvException;
import io.offkv.kv.LeaseLostException;
import io.offkv.kv.NoEntryException;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.Txn;
import io.offkv.kv.spi.Backoff;
import io.offkv.kv.spi.Futures;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This process's callers in one queue. Every change is an event in its mailbox, which never blocks. The {@link Clerk}
 * does its writes and the {@link Lookout} its reads.
 */
final class Line {

    private static final Logger log = LoggerFactory.getLogger(Line.class);

    /** A turn shorter than this is over before a watch of its key would have paid off. */
    private static final long UNWATCHED_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    final Lines lines;
    final String folder;

    /** Seats that {@link Lines} has made and the mailbox has yet to bring. */
    final AtomicInteger expected = new AtomicInteger();

    /** Seats with no ticket yet. */
    final NavigableSet<Seat> arrivals = new TreeSet<>(Comparator.comparingLong(seat -> seat.number));

    /** Each of these three is in queue order, and a ticket is in one of them. */
    final Set<Ticket> waiting = new LinkedHashSet<>();

    final Set<Ticket> front = new LinkedHashSet<>();
    final Set<Ticket> leaving = new LinkedHashSet<>();

    final Clerk clerk = new Clerk(this);
    final Lookout lookout;

    private final Mailbox mailbox = new Mailbox(Runnable::run);
    private final Set<Seat> undecided = new HashSet<>();
    private volatile @Nullable KvException trouble;

    /** While the event of a caller that can block is settled on its own thread: the calls that it is to make. */
    private @Nullable List<Runnable> errands;

    private long seatsSoFar;
    private int failures;

    Line(Lines lines, String folder) {
        this.lines = lines;
        this.folder = folder;
        this.lookout = new Lookout(this, folder);
    }

    void run(Runnable event) {
        mailbox.execute(() -> {
            event.run();
            settle();
        });
    }

    /** As {@link #run}, for a caller that would only wait for the resulting commit: making it saves thread switches. */
    void runAndCommit(Runnable event) {
        Thread caller = Thread.currentThread();
        List<Runnable> own = new ArrayList<>();
        mailbox.execute(() -> {
            event.run();
            errands = caller.equals(Thread.currentThread()) ? own : null;
            try {
                settle();
            } finally {
                errands = null;
            }
        });
        own.forEach(Runnable::run);
    }

    CompletableFuture<List<Long>> commit(Txn txn) {
        return errands == null
                ? lines.async.commit(txn)
                : CompletableFuture.supplyAsync(() -> lines.client.commit(txn), errands::add);
    }

    /** None if the folder is missing. */
    CompletableFuture<List<String>> children() {
        return lines.async
                .children(folder)
                .exceptionallyCompose(error -> Futures.unwrap(error) instanceof NoEntryException
                        ? completedFuture(List.of())
                        : failedFuture(error));
    }

    /** Brings the end of a call back as an event. */
    <T> void when(CompletableFuture<T> call, Consumer<T> onValue, Consumer<KvException> onError) {
        Futures.onDone(
                call,
                value -> run(() -> onValue.accept(value)),
                error -> run(() -> onError.accept(Futures.toKvException(error))));
    }

    Future<?> after(long nanos, Runnable event) {
        return lines.after(nanos, () -> run(event));
    }

    /** Why the line cannot tell at present who holds. */
    @Nullable
    KvException trouble() {
        return trouble;
    }

    void add(Seat seat) {
        expected.decrementAndGet();
        seat.number = ++seatsSoFar;
        arrivals.add(seat);
        undecided.add(seat);
    }

    void remove(Seat seat) {
        undecided.remove(seat);
        Ticket ticket = seat.ticket;
        if (ticket != null && ticket.createdVersion != 0 && !ticket.lease.isValid()) {
            lose(ticket);
            ticket = null;
        }
        arrivals.remove(seat);
        seat.ticket = null;
        if (ticket == null) {
            seat.left.complete(true);
            return;
        }
        ticket.seats.remove(seat);
        if (ticket.createdVersion != 0 && ticket.seats.isEmpty()) {
            ticket.tellDeparting(true);
            ticket.departing = seat;

            waiting.remove(ticket);
            front.remove(ticket);
            leaving.add(ticket);
        } else if (seat.hasGuarded() && !ticket.shared) {
            ticket.departing = seat;
        } else {
            seat.left.complete(true);
        }
    }

    void placed(Ticket ticket, long version) {
        ticket.createdVersion = version;
        ticket.version = version;
        (ticket.seats.isEmpty() ? leaving : waiting).add(ticket);
    }

    void promote(Ticket ticket) {
        if (waiting.remove(ticket)) {
            front.add(ticket);
            ticket.reachedFront = true;
            ticket.alarm = after(UNWATCHED_NANOS, () -> watchKeyOf(ticket));
        }
    }

    /** Forgets a ticket that the store does not have, or is about to drop. Those who still waited queue again. */
    void lose(Ticket ticket) {
        takeOut(ticket);
        clerk.lostTrack();
        ticket.tellDeparting(ticket.mayBeErased);
        for (Seat seat : ticket.seats) {
            if (seat.hasHadTurn()) {
                seat.lose();
            } else {
                seat.ticket = null;
                arrivals.add(seat);
            }
        }
        ticket.seats.clear();
    }

    void succeeded() {
        failures = 0;
        trouble = null;
    }

    /** Returns the pause before the next try. */
    long failed(KvException error) {
        if (trouble == null && !(error instanceof ClientClosedException)) {
            log.warn("The queue {} cannot be served: {}", folder, error.getMessage());
        }
        trouble = error;
        // Nobody need wait out the failure: the write is tried again for as long as the lease lasts.
        Stream.concat(leaving.stream(), front.stream()).forEach(ticket -> ticket.tellDeparting(true));
        return Backoff.nanosAfter(++failures);
    }

    static boolean mayPass(KvException error) {
        return error instanceof StoreUnavailableException
                || error instanceof OutcomeUnknownException
                || error instanceof LeaseLostException;
    }

    /** Ends the wait of these seats, and clears the collection. */
    void refuse(Collection<Seat> seats, KvException error) {
        seats.forEach(seat -> seat.refuse(error));
        seats.clear();
    }

    private void settle() {
        loseIfLapsed(front);
        loseIfLapsed(waiting);
        loseIfLapsed(leaving);
        if (lines.isClosed()) {
            Stream.concat(front.stream(), waiting.stream()).toList().forEach(ticket -> {
                lose(ticket);
                leaving.add(ticket);
            });
            refuse(arrivals, new ClientClosedException());
        }
        front.forEach(Ticket::admit);
        lookout.advance();
        clerk.advance();
        // Only now that the erasure is on its way, since closing a watch first would hold up the successor.
        leaving.forEach(ticket -> ticket.alarm.cancel(false));
        undecided.removeIf(this::decide);
        if (arrivals.isEmpty() && waiting.isEmpty() && front.isEmpty() && leaving.isEmpty() && clerk.isIdle()) {
            lines.retire(this);
        }
    }

    /** Tells the seat what is known of its chances, and says whether that is final. */
    private boolean decide(Seat seat) {
        if (seat.granted.isDone()) {
            return true;
        }
        seat.blocked = lookout.isBlocked() || front.stream().anyMatch(ticket -> ticket.excludes(seat));
        if (seat.blocked || trouble != null) {
            seat.answered.complete(null);
        }
        return seat.blocked;
    }

    private void loseIfLapsed(Set<Ticket> tickets) {
        while (!tickets.isEmpty() && !tickets.iterator().next().lease.isValid()) {
            lose(tickets.iterator().next());
            trouble = new StoreUnavailableException("The lease ended during the wait for " + folder);
        }
    }

    private void watchKeyOf(Ticket ticket) {
        if (front.contains(ticket)) {
            CompletableFuture<Void> erased = Futures.attempt(() -> lines.client.whenExistenceDiffers(ticket.key, true));
            ticket.alarm = erased;
            when(
                    erased,
                    gone -> {
                        if (front.contains(ticket)) {
                            lose(ticket);
                        }
                    },
                    error -> {
                        if (front.contains(ticket)) {
                            ticket.alarm = after(failed(error), () -> watchKeyOf(ticket));
                        }
                    });
        }
    }

    private void takeOut(Ticket ticket) {
        waiting.remove(ticket);
        front.remove(ticket);
        leaving.remove(ticket);
        ticket.alarm.cancel(false);
    }
}
