package io.offkv.kv;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds how two snapshots differ. Values count too, as a restored store can give an old version a new value. */
final class Diff {

    private Diff() {}

    /** Looks only at the given keys, in their order. */
    static List<Change> among(Set<String> keys, Snapshot before, Snapshot after) {
        List<Change> changes = new ArrayList<>();
        for (String key : keys) {
            addIfDifferent(
                    changes, key, before.entries().get(key), after.entries().get(key));
        }
        return Collections.unmodifiableList(changes);
    }

    static List<Change> between(Snapshot before, Snapshot after) {
        List<Change> changes = new ArrayList<>();
        Iterator<Entry> olds = before.entries().values().iterator();
        Entry old = next(olds);
        for (Entry now : after.entries().values()) {
            for (; old != null && old.key().compareTo(now.key()) < 0; old = next(olds)) {
                changes.add(new Change(old.key(), old, null));
            }
            if (old != null && old.key().equals(now.key())) {
                addIfDifferent(changes, now.key(), old, now);
                old = next(olds);
            } else {
                changes.add(new Change(now.key(), null, now));
            }
        }
        for (; old != null; old = next(olds)) {
            changes.add(new Change(old.key(), old, null));
        }
        return Collections.unmodifiableList(changes);
    }

    private static @Nullable Entry next(Iterator<Entry> entries) {
        return entries.hasNext() ? entries.next() : null;
    }

    private static void addIfDifferent(
            List<Change> changes, String key, @Nullable Entry before, @Nullable Entry after) {
        if (!Objects.equals(before, after)) {
            changes.add(new Change(key, before, after));
        }
    }
}
