package io.offkv.coordination;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.kv.Lease;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One place in the store's queue, for callers of this process that arrived together. They take their turns with no
 * call to the store in between, which is what makes a contended lock fast.
 */
final class Ticket {

    final String key;
    final boolean shared;
    final Lease lease;
    final Deque<Seat> seats = new ArrayDeque<>();

    /** 0 until the store has confirmed the key. */
    long createdVersion;

    long version;
    boolean reachedFront;

    /** An erase of the key may have been applied unseen, so a missing key proves no loss. */
    boolean mayBeErased;

    /** Notices the key being erased by hand while at the front. */
    Future<?> alarm = completedFuture(false);

    /** The seat whose leaving is complete only with a write: the key's erasure, or a new version against its guards. */
    @Nullable
    Seat departing;

    private int turns;

    Ticket(String folder, boolean shared, Lease lease) {
        this.key = Layout.newPlace(folder, shared);
        this.shared = shared;
        this.lease = lease;
    }

    /** Starts the turn of whoever may have it now. */
    void admit() {
        if (departing != null) {
            return;
        }
        for (Seat seat : seats) {
            if (!seat.hasHadTurn()) {
                seat.grant(this, Layout.token(createdVersion, turns++));
            }
            if (!shared) {
                return;
            }
        }
    }

    boolean excludes(Seat seat) {
        return !seats.isEmpty() && !(shared && seat.shared);
    }

    void tellDeparting(boolean wasThere) {
        if (departing != null) {
            departing.left.complete(wasThere);
        }
    }
}
