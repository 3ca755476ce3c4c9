package io.offkv.it.faults.check;

import io.offkv.it.faults.history.Event.FencedWrite;
import io.offkv.it.faults.history.Event.Hold;
import io.offkv.it.faults.history.Event.LeaseProbe;
import io.offkv.it.faults.history.Event.Tick;
import io.offkv.it.faults.history.Journal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What holds for locks, leaders and their jobs. */
public final class Exclusion {

    private Exclusion() {}

    /** Nobody is told "you hold it" after the holder of an equal or larger token was. */
    public static List<String> overlaps(Journal journal) {
        List<String> violations = new ArrayList<>();
        Map<String, Hold> previous = new HashMap<>();
        Map<String, Hold> lastToEnd = new HashMap<>();
        for (Hold hold : sorted(journal.all(Hold.class), Comparator.comparingLong(Hold::token))) {
            Hold before = previous.put(hold.resource(), hold);
            Hold older = lastToEnd.get(hold.resource());
            if (before != null && before.token() == hold.token()) {
                violations.add("One token was granted twice: " + before + " and " + hold);
            } else if (older != null && older.until() > hold.from()) {
                violations.add(older + " was still valid after the start of " + hold);
            }
            lastToEnd.merge(hold.resource(), hold, (a, b) -> a.until() >= b.until() ? a : b);
        }
        return violations;
    }

    public static List<String> earlyExpiries(Journal journal) {
        return journal.all(LeaseProbe.class).stream()
                .filter(probe -> probe.trusted() && !probe.found())
                .map(probe -> "The store ended a lease that its client still trusted: " + probe)
                .toList();
    }

    /** No guarded write commits after one with a larger token. */
    public static List<String> unfencedWrites(Journal journal) {
        List<String> violations = new ArrayList<>();
        Map<String, FencedWrite> previous = new HashMap<>();
        for (FencedWrite write :
                sorted(journal.all(FencedWrite.class), Comparator.comparingLong(FencedWrite::version))) {
            FencedWrite before = previous.put(write.resource(), write);
            if (before != null && before.token() > write.token()) {
                violations.add(write + " was let through after " + before);
            }
        }
        return violations;
    }

    public static List<String> repeatedTicks(Journal journal) {
        return journal.all(Tick.class).stream().collect(Collectors.groupingBy(Tick::due)).values().stream()
                .filter(runs -> runs.size() > 1)
                .map(runs -> "A cron tick ran more than once: " + runs)
                .toList();
    }

    private static <T> List<T> sorted(List<T> events, Comparator<T> order) {
        return events.stream().sorted(order).toList();
    }
}
