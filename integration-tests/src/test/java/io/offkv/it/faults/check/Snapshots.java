package io.offkv.it.faults.check;

import io.offkv.it.faults.history.Event.Sight;
import io.offkv.it.faults.history.Journal;
import io.offkv.it.faults.history.Op;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What holds for keys that are read or watched together. */
public final class Snapshots {

    /** What the accounts add up to. */
    public static final long TOTAL = 1000;

    private Snapshots() {}

    public static List<String> torn(Journal journal) {
        return journal.all(Sight.class).stream()
                .filter(sight -> sight.total() != TOTAL)
                .map(sight -> "The accounts do not add up in " + sight)
                .toList();
    }

    /** Trees, and first snapshots of watches, that lack a transfer acknowledged before they were asked for. */
    public static List<String> stale(Journal journal) {
        NavigableMap<Long, Long> newestByTime = new TreeMap<>(Map.of(Long.MIN_VALUE, 0L));
        journal.all(Op.class).stream()
                .filter(op -> op.kind() == Op.Kind.TRANSFER && op.isOk())
                .sorted(Comparator.comparingLong(Op::end))
                .forEachOrdered(op -> newestByTime.put(
                        op.end(),
                        Math.max(op.version(), newestByTime.lastEntry().getValue())));
        List<String> violations = new ArrayList<>();
        for (Sight sight : journal.all(Sight.class)) {
            long acknowledged = newestByTime.lowerEntry(sight.asked()).getValue();
            if (sight.source() != Sight.Source.CONFIG && sight.newest() < acknowledged) {
                violations.add("Version " + acknowledged + " was acknowledged before " + sight);
            }
        }
        return violations;
    }

    public static List<String> backwards(Journal journal) {
        List<String> violations = new ArrayList<>();
        Map<String, Sight> latest = new HashMap<>();
        for (Sight sight : journal.all(Sight.class)) {
            Sight before = sight.source() == Sight.Source.TREE ? null : latest.put(sight.observer(), sight);
            if (before != null && !follows(sight, before)) {
                violations.add("A watcher went back from " + before + " to " + sight);
            }
        }
        return violations;
    }

    /** Whatever differs must have been written after all that was seen before. */
    private static boolean follows(Sight now, Sight before) {
        return now.newest() >= before.newest()
                && now.versions().entrySet().stream()
                        .allMatch(entry -> entry.getValue() > before.newest()
                                || entry.getValue().equals(before.versions().get(entry.getKey())));
    }
}
