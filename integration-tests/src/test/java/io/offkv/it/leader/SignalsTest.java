package io.offkv.it.leader;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Child;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Jvm;
import io.offkv.it.kit.TestStore;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Two applications, with clocks a second apart, whose leader is paused, killed and stopped in turn. */
@Execution(ExecutionMode.CONCURRENT)
class SignalsTest {

    private record Run(Child worker, long token, long askedAt, long beganAt) {}

    @OnEveryServer
    void noJobStartsOnAnExLeaderAfterItsSuccessorsHas(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            List<Child> workers = List.of(fleet.own(worker(fleet, 0)), fleet.own(worker(fleet, 1)));
            workers.forEach(worker -> worker.awaitOutput("Started Worker"));
            fleet.awaitQueue(Standing.QUEUE, 2);
            Eventually.holds(() -> assertThat(runs(workers)).isNotEmpty());

            Child paused = leader(workers);
            paused.pause();
            awaitSuccessorOf(paused, workers);
            paused.resume();
            fleet.awaitQueue(Standing.QUEUE, 2);

            Child killed = leader(workers);
            killed.kill();
            killed.restart();
            awaitSuccessorOf(killed, workers);
            Eventually.holds(() -> assertThat(lines(killed, "Started Worker")).hasSize(2));
            fleet.awaitQueue(Standing.QUEUE, 2);

            Child stopped = leader(workers);
            String place = fleet.queue(Standing.QUEUE).get(0);
            stopped.terminate();
            assertThat(fleet.queue(Standing.QUEUE)).doesNotContain(place);
            awaitSuccessorOf(stopped, workers);
            Child last = leader(workers);
            int ticks = lines(last, "TICK").size();
            Eventually.holds(() -> assertThat(lines(last, "TICK")).hasSizeGreaterThan(ticks + 1));

            checkHistory(workers);
        }
    }

    private static void checkHistory(List<Child> workers) {
        Map<Long, List<Run>> terms =
                runs(workers).stream().collect(Collectors.groupingBy(Run::token, TreeMap::new, Collectors.toList()));
        assertThat(terms).hasSizeGreaterThanOrEqualTo(4);
        long lastAsked = Long.MIN_VALUE;
        for (List<Run> term : terms.values()) {
            Run first = term.get(0);
            assertThat(first.beganAt())
                    .as("the first job under token %d", first.token())
                    .isGreaterThan(lastAsked);
            assertThat(term).extracting(Run::worker).containsOnly(first.worker());
            lastAsked = term.get(term.size() - 1).askedAt();
        }
        assertThat(workers.stream()
                        .flatMap(worker -> lines(worker, "TICK \\S+;").stream())
                        .map(MatchResult::group))
                .doesNotHaveDuplicates();
    }

    private static Child worker(Fleet fleet, int skew) {
        return Jvm.of(Worker.class)
                .start(
                        "--offkv.url=" + fleet.url,
                        "--offkv.session-ttl=" + Fleet.SHORT_TTL,
                        "--offkv.timeout=60s",
                        "--offkv.config.enabled=false",
                        "--offkv.leader.id=worker-" + skew,
                        "--spring.application.name=shop",
                        "--logging.level.io.offkv=INFO",
                        "--skew=" + skew);
    }

    private static void awaitSuccessorOf(Child former, List<Child> workers) {
        Eventually.holds(() -> {
            Run latest = latest(workers);
            assertThat(latest.worker()).isNotSameAs(former);
            assertThat(latest.worker().output()).contains("GRANTED " + latest.token() + " true;");
        });
    }

    private static Child leader(List<Child> workers) {
        return latest(workers).worker();
    }

    private static Run latest(List<Child> workers) {
        return Collections.max(runs(workers), Comparator.comparingLong(Run::token));
    }

    private static List<Run> runs(List<Child> workers) {
        return workers.stream()
                .flatMap(worker -> lines(worker, "JOB (\\d+) (\\d+) (\\d+);").stream()
                        .map(line -> new Run(
                                worker,
                                Long.parseLong(line.group(1)),
                                Long.parseLong(line.group(2)),
                                Long.parseLong(line.group(3)))))
                .toList();
    }

    private static List<MatchResult> lines(Child worker, String pattern) {
        return Pattern.compile(pattern).matcher(worker.output()).results().toList();
    }
}
