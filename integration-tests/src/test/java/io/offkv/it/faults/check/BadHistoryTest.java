package io.offkv.it.faults.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.faults.history.Event.FencedWrite;
import io.offkv.it.faults.history.Event.Hold;
import io.offkv.it.faults.history.Event.Redials;
import io.offkv.it.faults.history.Event.Sight;
import io.offkv.it.faults.history.Event.Stall;
import io.offkv.it.faults.history.Event.Tick;
import io.offkv.it.faults.history.Journal;
import io.offkv.it.faults.history.Op;
import io.offkv.it.faults.history.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Each check passes a good history, and fails one that differs from it in a single fact. */
class BadHistoryTest {

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    @Test
    void watcherThatGoesBack() {
        Sight first = watched(Map.of("a", 5L, "b", 7L));

        assertThat(Snapshots.backwards(Journal.of(first, watched(Map.of("a", 5L, "c", 8L)))))
                .isEmpty();
        assertThat(Snapshots.backwards(Journal.of(first, watched(Map.of("a", 5L)))))
                .hasSize(1);
        assertThat(Snapshots.backwards(Journal.of(first, watched(Map.of("a", 4L, "c", 8L)))))
                .hasSize(1);
    }

    @Test
    void twoHoldersAtOnce() {
        Hold first = new Hold("lock", "a", 1, 10, 20);

        assertThat(Exclusion.overlaps(Journal.of(first, new Hold("lock", "b", 2, 21, 30))))
                .isEmpty();
        assertThat(Exclusion.overlaps(Journal.of(first, new Hold("other", "b", 2, 19, 30))))
                .isEmpty();
        assertThat(Exclusion.overlaps(Journal.of(first, new Hold("lock", "b", 2, 19, 30))))
                .hasSize(1);
    }

    @Test
    void tokenThatDoesNotGrow() {
        Hold first = new Hold("lock", "a", 5, 10, 20);

        assertThat(Exclusion.overlaps(Journal.of(first, new Hold("lock", "b", 5, 21, 30))))
                .hasSize(1);
        assertThat(Exclusion.overlaps(Journal.of(first, new Hold("lock", "b", 4, 21, 30))))
                .hasSize(1);
    }

    @Test
    void writeOfAFormerHolder() {
        FencedWrite successors = new FencedWrite("lock", 2, 50);

        assertThat(Exclusion.unfencedWrites(Journal.of(successors, new FencedWrite("lock", 1, 49))))
                .isEmpty();
        assertThat(Exclusion.unfencedWrites(Journal.of(successors, new FencedWrite("lock", 1, 51))))
                .hasSize(1);
    }

    @Test
    void tickThatRunsTwice() {
        Tick first = new Tick("a", Instant.EPOCH);

        assertThat(Exclusion.repeatedTicks(Journal.of(first, new Tick("b", Instant.ofEpochSecond(1)))))
                .isEmpty();
        assertThat(Exclusion.repeatedTicks(Journal.of(first, new Tick("b", Instant.EPOCH))))
                .hasSize(1);
    }

    @Test
    void callThatOutlivesItsDeadline() {
        Op late = new Op("a", Op.Kind.READ, "/k", 0, 0, 0, Op.Result.NOT_DONE, 0, 10 * SECOND, 2 * SECOND);

        assertThat(Liveness.lateCalls(Journal.of(late, new Stall("a", SECOND, 9 * SECOND))))
                .isEmpty();
        assertThat(Liveness.lateCalls(Journal.of(late, new Stall("b", SECOND, 9 * SECOND))))
                .hasSize(1);
        assertThat(Liveness.lateCalls(Journal.of(late, new Stall("a", 9 * SECOND, 30 * SECOND))))
                .hasSize(1);
    }

    @Test
    void clientThatDoesNotBackOff() {
        assertThat(Liveness.hammering(Journal.of(new Redials("a", 200, Duration.ofSeconds(5)))))
                .isEmpty();
        assertThat(Liveness.hammering(Journal.of(new Redials("a", 5000, Duration.ofSeconds(5)))))
                .hasSize(1);
    }

    @Test
    void clientThatDoesNotRecover() {
        List<Status> clients = List.of(
                new Status("a", Map.of("a reads", 20L, "leadership", 5L), Map.of()),
                new Status("b", Map.of("b reads", 15L, "leadership", 20L), Map.of()));

        assertThat(Liveness.stuck(clients, 10)).isEmpty();
        assertThat(Liveness.stuck(clients, 16)).containsExactly("b reads did not recover");
    }

    @Test
    void appThatKeepsAnOldView() {
        List<Status> clients = List.of(new Status("a", Map.of(), Map.of("instances", "[a, b]")));

        assertThat(Liveness.diverged(clients, Map.of("instances", "[a, b]"))).isEmpty();
        assertThat(Liveness.diverged(clients, Map.of("instances", "[a]"))).hasSize(1);
    }

    private static Sight watched(Map<String, Long> versions) {
        return new Sight("a", Sight.Source.WATCH, Snapshots.TOTAL, versions, 0);
    }
}
