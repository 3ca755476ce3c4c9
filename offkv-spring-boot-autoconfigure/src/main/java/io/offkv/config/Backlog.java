package io.offkv.config;

import static java.util.Objects.requireNonNull;

import io.offkv.config.ConfigStatus.HeldBack;
import io.offkv.kv.Change;
import io.offkv.kv.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The changes that are in the store but not live, as the transactions that made them. */
final class Backlog {

    private static final class Batch {
        final Set<String> keys = new TreeSet<>();

        @Nullable
        Refusal refusal;

        @Nullable
        HeldBack reported;
    }

    private final Layout layout;
    private final Set<Batch> untried = new LinkedHashSet<>();
    private final Set<Batch> held = new LinkedHashSet<>();

    /** For each key that is not live, the last batch that wrote it. */
    private final Map<String, Batch> newest = new HashMap<>();

    Backlog(Layout layout) {
        this.layout = layout;
    }

    /**
     * Takes what one watch event brought, which may be several transactions. The keys of one share a version. An
     * erased key has none and may belong to any, so then all stay together.
     */
    void add(List<Change> changes) {
        boolean inseparable = changes.stream().anyMatch(change -> change.after() == null);
        SortedMap<Long, Batch> byVersion = new TreeMap<>();
        for (Change change : changes) {
            long version = inseparable ? 0 : requireNonNull(change.after()).version();
            byVersion.computeIfAbsent(version, first -> new Batch()).keys.add(change.key());
        }
        for (Batch batch : byVersion.values()) {
            Set<Batch> overwritten = new HashSet<>();
            batch.keys.stream()
                    .map(key -> newest.put(key, batch))
                    .filter(Objects::nonNull)
                    .forEach(overwritten::add);
            overwritten.removeIf(older -> !batch.keys.containsAll(older.keys));
            overwritten.forEach(untried::remove);
            overwritten.forEach(held::remove);
            untried.add(batch);
        }
    }

    void clear() {
        untried.clear();
        held.clear();
        newest.clear();
    }

    /**
     * Applies all that can be applied. A held batch is tried again only when something that bears on it changes.
     *
     * @param apply makes the latest state of some keys live, or throws a {@link Refusal}
     * @return the faults that are new
     */
    Set<HeldBack> drain(Consumer<Set<String>> apply) {
        List<Batch> due = heldUpBy(keysOf(untried));
        due.addAll(untried);
        untried.clear();
        while (!due.isEmpty()) {
            Set<String> applied = new HashSet<>();
            attempt(due, apply, applied);
            due = heldUpBy(applied);
            due.forEach(batch -> batch.keys.retainAll(newest.keySet()));
        }
        Set<HeldBack> news = new LinkedHashSet<>();
        for (Batch batch : held) {
            HeldBack fault = faultOf(batch);
            if (!fault.equals(batch.reported)) {
                batch.reported = fault;
                news.add(fault);
            }
        }
        return news;
    }

    /** All together if that works, since they may need each other; else by halves. */
    private void attempt(List<Batch> batches, Consumer<Set<String>> apply, Set<String> applied) {
        Set<String> keys = keysOf(batches);
        try {
            if (!keys.isEmpty()) {
                apply.accept(keys);
            }
            keys.forEach(newest::remove);
            applied.addAll(keys);
            batches.forEach(held::remove);
        } catch (Refusal refusal) {
            if (batches.size() == 1) {
                batches.get(0).refusal = refusal;
                held.add(batches.get(0));
            } else {
                attempt(batches.subList(0, batches.size() / 2), apply, applied);
                attempt(batches.subList(batches.size() / 2, batches.size()), apply, applied);
            }
        }
    }

    /** A key can only go live with its latest value, and so with all that was written with that. */
    private Set<String> keysOf(Collection<Batch> batches) {
        Set<String> keys = new TreeSet<>();
        Set<Batch> seen = new HashSet<>(batches);
        Deque<Batch> open = new ArrayDeque<>(batches);
        for (Batch batch = open.poll(); batch != null; batch = open.poll()) {
            for (String key : batch.keys) {
                Batch last = newest.get(key);
                if (last != null && keys.add(key) && seen.add(last)) {
                    open.add(last);
                }
            }
        }
        return keys;
    }

    private List<Batch> heldUpBy(Set<String> keys) {
        return held.stream()
                .filter(batch -> keys.stream()
                        .anyMatch(key -> batch.keys.contains(key)
                                || layout.mayChange(
                                        key, requireNonNull(batch.refusal).involved())))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private HeldBack faultOf(Batch batch) {
        return layout.describe(requireNonNull(batch.refusal), batch.keys);
    }

    /** Each held key, except folders. */
    List<HeldBack> heldBack(NavigableMap<String, Entry> latest) {
        Map<String, HeldBack> byKey = new TreeMap<>();
        held.stream().map(this::faultOf).forEach(fault -> byKey.put(fault.key(), fault));
        for (Batch batch : held) {
            String reason = "it was written together with " + faultOf(batch).key();
            for (String key : batch.keys) {
                Layout.Place place = layout.placeOf(key);
                Entry entry = latest.get(key);
                if (place != null && (entry == null || !Version.isFolder(latest, entry))) {
                    byKey.putIfAbsent(key, new HeldBack(key, place.name(), reason));
                }
            }
        }
        return List.copyOf(byKey.values());
    }
}
