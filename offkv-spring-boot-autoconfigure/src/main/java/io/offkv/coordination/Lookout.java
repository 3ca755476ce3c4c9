package io.offkv.coordination;

import io.offkv.coordination.QueueView.Place;
import io.offkv.kv.Entry;
import io.offkv.kv.KvException;
import io.offkv.kv.Snapshot;
import io.offkv.kv.Watch;
import io.offkv.kv.WatchEvent;
import io.offkv.kv.WatchListener;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds out when a line's first waiting ticket reaches the front. It watches only the place in the way, and reads the
 * whole queue only for a ticket newer than its last reading. When that place goes, a lock's folder tells in constant
 * time whether it had its turn; otherwise the names in the queue tell who is left.
 */
final class Lookout {

    private final Line line;
    private final String folder;
    private QueueView view;
    private @Nullable Ticket pursued;
    private @Nullable Watch watch;

    /** Counts inquiries, so that the answer to an abandoned one is ignored. */
    private long inquiry;

    private boolean inquiring;
    private boolean blocked;

    Lookout(Line line, String folder) {
        this.line = line;
        this.folder = folder;
        this.view = new QueueView(folder, List.of());
    }

    /** Whether the first waiting ticket, and so everyone behind it, is known to have somebody in the way. */
    boolean isBlocked() {
        return blocked;
    }

    void erased(Ticket ticket) {
        view.forget(placeOf(ticket));
    }

    void advance() {
        Ticket next = line.waiting.isEmpty() ? null : line.waiting.iterator().next();
        if (!Objects.equals(next, pursued)) {
            endInquiry();
            pursued = next;
        }
        if (next == null || inquiring) {
            return;
        }
        if (!view.contains(placeOf(next))) {
            survey(next);
            return;
        }
        Place blocker = view.blockerOf(placeOf(next));
        if (blocker == null) {
            confirm(next);
        } else if (isIn(line.front, blocker) || isIn(line.leaving, blocker)) {
            blocked = isIn(line.front, blocker);
        } else {
            watch(next, blocker);
        }
    }

    private void survey(Ticket ticket) {
        ask(ticket, line.lines.async.tree(folder), queue -> {
            view = new QueueView(folder, queue.entries().values());
            if (!view.contains(placeOf(ticket))) {
                line.lose(ticket);
                return;
            }
            line.clerk.saw(queue);
            Place blocker = view.blockerOf(placeOf(ticket));
            blocked = blocker != null && !isIn(line.leaving, blocker);
            promoteIfClear(ticket);
        });
    }

    /** Nothing is ahead any more, but that may be because somebody erased the whole queue. */
    private void confirm(Ticket ticket) {
        blocked = false;
        ask(ticket, line.lines.async.exists(ticket.key), exists -> {
            if (exists) {
                promoteIfClear(ticket);
            } else {
                line.lose(ticket);
            }
        });
    }

    /**
     * The next in line watches its own key too, so it can tell a release from an erased queue with no further read.
     * Others do not, since a store may serve two keys by watching all that lie between them.
     */
    private void watch(Ticket ticket, Place blocker) {
        long id = beginInquiry();
        boolean nextInLine = view.first().equals(Optional.of(blocker));
        List<String> keys = nextInLine ? List.of(blocker.key(), ticket.key) : List.of(blocker.key());
        WatchListener listener = new WatchListener() {
            @Override
            public void onChange(WatchEvent event) {
                line.run(() -> answer(id, () -> seen(ticket, blocker, nextInLine, event.snapshot())));
            }

            @Override
            public void onError(KvException error) {
                // The watch gets over an outage by itself.
                Runnable reaction = Line.mayPass(error) ? () -> line.failed(error) : () -> fail(ticket, error);
                line.run(() -> answer(id, reaction));
            }

            @Override
            public void onRecovered() {
                line.run(() -> answer(id, line::succeeded));
            }
        };
        try {
            watch = line.lines.client.watch(keys, listener);
        } catch (KvException e) {
            listener.onError(e);
        }
    }

    private void seen(Ticket ticket, Place blocker, boolean nextInLine, Snapshot watched) {
        line.succeeded();
        if (nextInLine && !watched.entries().containsKey(ticket.key)) {
            line.lose(ticket);
        } else if (watched.entries().containsKey(blocker.key())) {
            blocked = true;
        } else {
            view.forget(blocker);
            if (nextInLine && promoteIfClear(ticket)) {
                return;
            }
            endInquiry();
            if (line.lines.brief) {
                askWhoHadTurn(ticket);
            } else {
                askWhoIsLeft(ticket);
            }
        }
    }

    private void askWhoHadTurn(Ticket ticket) {
        CompletableFuture<Boolean> stillQueued = line.lines.async.exists(ticket.key);
        ask(ticket, line.lines.async.find(folder).thenCombine(stillQueued, (found, queued) -> found), found -> {
            if (!stillQueued.join()) {
                line.lose(ticket);
                return;
            }
            found.map(Entry::text)
                    .filter(text -> text.matches("[0-9]{1,18}"))
                    .map(Long::parseLong)
                    .filter(version -> version < ticket.createdVersion)
                    .ifPresent(view::forgetBefore);
            if (!promoteIfClear(ticket)) {
                askWhoIsLeft(ticket);
            }
        });
    }

    private void askWhoIsLeft(Ticket ticket) {
        ask(ticket, line.children(), keys -> {
            view.keepOnly(new HashSet<>(keys));
            if (view.contains(placeOf(ticket))) {
                promoteIfClear(ticket);
            } else {
                line.lose(ticket);
            }
        });
    }

    private boolean promoteIfClear(Ticket ticket) {
        boolean clear = view.blockerOf(placeOf(ticket)) == null;
        if (clear) {
            line.promote(ticket);
        }
        return clear;
    }

    private <T> void ask(Ticket ticket, CompletableFuture<T> read, Consumer<T> then) {
        long id = beginInquiry();
        line.when(
                read,
                value -> answer(id, () -> {
                    endInquiry();
                    line.succeeded();
                    then.accept(value);
                }),
                error -> answer(id, () -> fail(ticket, error)));
    }

    private void fail(Ticket ticket, KvException error) {
        endInquiry();
        long id = beginInquiry();
        var unused = line.after(line.failed(error), () -> answer(id, this::endInquiry));
        if (!Line.mayPass(error)) {
            for (Seat seat : List.copyOf(ticket.seats)) {
                line.remove(seat);
                seat.refuse(error);
            }
        }
    }

    private void answer(long id, Runnable action) {
        if (id == inquiry) {
            action.run();
        }
    }

    private long beginInquiry() {
        inquiring = true;
        return ++inquiry;
    }

    private void endInquiry() {
        inquiry++;
        inquiring = false;
        blocked = false;
        if (watch != null) {
            watch.close();
            watch = null;
        }
    }

    private static boolean isIn(Set<Ticket> tickets, Place place) {
        return tickets.stream().anyMatch(ticket -> ticket.key.equals(place.key()));
    }

    private static Place placeOf(Ticket ticket) {
        return new Place(ticket.createdVersion, ticket.key);
    }
}
