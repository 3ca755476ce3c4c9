package io.offkv.coordination;

import io.offkv.kv.Entry;
import java.util.Collection;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The places that a queue had when it was read, less those known to have gone since. Nobody can join ahead of a place,
 * so however old this is, it lists all that can be in that place's way.
 */
final class QueueView {

    record Place(long createdVersion, String key) {}

    private final NavigableSet<Place> places =
            new TreeSet<>(Comparator.comparingLong(Place::createdVersion).thenComparing(Place::key));

    QueueView(String folder, Collection<Entry> entries) {
        for (Entry entry : entries) {
            if (Layout.isPlace(entry, folder)) {
                places.add(new Place(entry.createdVersion(), entry.key()));
            }
        }
    }

    Optional<Place> first() {
        return places.stream().findFirst();
    }

    boolean contains(Place place) {
        return places.contains(place);
    }

    /** The nearest place ahead that cannot have its turn together with this one. */
    @Nullable
    Place blockerOf(Place place) {
        boolean shared = Layout.isShared(place.key());
        Place ahead = places.lower(place);
        while (shared && ahead != null && Layout.isShared(ahead.key())) {
            ahead = places.lower(ahead);
        }
        return ahead;
    }

    void forget(Place place) {
        places.remove(place);
    }

    void keepOnly(Set<String> keys) {
        places.removeIf(place -> !keys.contains(place.key()));
    }

    /** An exclusive place of this version has had its turn, so all before it have gone. */
    void forgetBefore(long createdVersion) {
        places.headSet(new Place(createdVersion, "")).clear();
    }
}
