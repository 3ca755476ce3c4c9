package io.offkv.it.faults.check;

import io.offkv.it.faults.history.Event.Redials;
import io.offkv.it.faults.history.Event.Stall;
import io.offkv.it.faults.history.Event.Surprise;
import io.offkv.it.faults.history.Journal;
import io.offkv.it.faults.history.Op;
import io.offkv.it.faults.history.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Calls end, and clients come back by themselves without hammering the store. */
public final class Liveness {

    /** For a thread that waits for a core on a busy machine. Several faults last longer than a deadline plus this. */
    static final Duration SLACK = Duration.ofSeconds(2);

    /** Each of a client's dozen threads backs off by itself. Without backoff they open thousands a second. */
    private static final int MAX_REDIALS_PER_SECOND = 300;

    private Liveness() {}

    /** Time in which the caller's process stood still does not count. */
    public static List<String> lateCalls(Journal journal) {
        List<Stall> stalls = journal.all(Stall.class);
        return journal.all(Op.class).stream()
                .filter(op -> op.end() - op.deadline() > SLACK.toNanos())
                .filter(op -> op.end() - op.deadline() - stalled(op, stalls) > SLACK.toNanos())
                .map(op -> "A call ended " + (op.end() - op.deadline()) / 1_000_000 + " ms after its deadline: " + op)
                .toList();
    }

    private static long stalled(Op op, List<Stall> stalls) {
        return stalls.stream()
                .filter(stall -> stall.client().equals(op.client()))
                .mapToLong(stall -> Math.max(0, Math.min(stall.until(), op.end()) - Math.max(stall.from(), op.start())))
                .sum();
    }

    public static List<String> hammering(Journal journal) {
        return journal.all(Redials.class).stream()
                .filter(redials -> redials.connections()
                        > MAX_REDIALS_PER_SECOND * (redials.outage().toSeconds() + 1))
                .map(redials -> "A client did not back off: " + redials)
                .toList();
    }

    public static List<String> surprises(Journal journal) {
        return journal.all(Surprise.class).stream().map(Surprise::toString).toList();
    }

    /** Work that has not succeeded since the faults ended. Clients that give it one name need succeed only once. */
    public static List<String> stuck(List<Status> clients, long healed) {
        Map<String, Long> latest = new TreeMap<>();
        clients.forEach(client -> client.progress().forEach((work, time) -> latest.merge(work, time, Math::max)));
        return latest.keySet().stream()
                .filter(work -> latest.get(work) < healed)
                .map(work -> work + " did not recover")
                .toList();
    }

    public static List<String> diverged(List<Status> clients, Map<String, String> truth) {
        List<String> violations = new ArrayList<>();
        for (Status client : clients) {
            client.views().forEach((subject, view) -> {
                if (!view.equals(truth.get(subject))) {
                    violations.add(
                            client.client() + " sees " + subject + " as " + view + ", not " + truth.get(subject));
                }
            });
        }
        return violations;
    }
}
