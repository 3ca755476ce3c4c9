package io.offkv.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.faults.history.Event;
import io.offkv.it.faults.history.Op;
import io.offkv.it.faults.nemesis.Fault;
import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.TestStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.convert.DurationStyle;

/** One {@link Round} on each store. Takes {@code -Dfaults.seed}, {@code .duration} and {@code .kinds}. */
class GuaranteesFaultRun {

    private static final long SEED = Long.getLong("faults.seed", new Random().nextInt(1_000_000));
    private static final Duration DURATION =
            DurationStyle.detectAndParse(System.getProperty("faults.duration", "45s"), ChronoUnit.SECONDS);

    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#real")
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void guaranteesHoldUnderFaults(TestStore store) throws Exception {
        print(store, "seed " + SEED + ", " + DURATION.toSeconds() + " s");
        Verdict verdict;
        try (Cluster cluster = store.start(3);
                Round round = new Round(cluster, SEED)) {
            verdict = round.play(kinds(), DURATION);
        }
        verdict.summary().forEach(line -> print(store, line));
        if (!verdict.firstViolations().isEmpty()) {
            Path file = Path.of("target", "logs", "history-" + store + "-" + SEED + ".txt");
            Files.write(
                    file,
                    verdict.journal().all(Event.class).stream()
                            .map(Event::toString)
                            .toList());
            print(store, "the whole history is in " + file);
        }

        assertThat(verdict.firstViolations())
                .as("violations with seed %d", SEED)
                .isEmpty();
        // A check of nothing would pass too.
        assertThat(verdict.journal().all(Op.class).stream()
                        .filter(Op::isOk)
                        .map(Op::kind)
                        .distinct())
                .containsExactlyInAnyOrder(Op.Kind.values());
        assertThat(verdict.journal().all(Event.class).stream()
                        .<Class<?>>map(Event::getClass)
                        .distinct())
                .contains(
                        Event.Sight.class,
                        Event.Hold.class,
                        Event.LeaseProbe.class,
                        Event.FencedWrite.class,
                        Event.Tick.class);
    }

    private static Set<Fault> kinds() {
        String chosen = System.getProperty("faults.kinds", "").toUpperCase(Locale.ROOT);
        return chosen.isBlank()
                ? EnumSet.allOf(Fault.class)
                : Stream.of(chosen.split(","))
                        .map(String::strip)
                        .map(Fault::valueOf)
                        .collect(Collectors.toSet());
    }

    private static void print(TestStore store, String line) {
        System.out.println("FAULTS " + store + " " + line);
    }
}
