package io.offkv.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.autoconfigure.OffkvAutoConfiguration;
import io.offkv.autoconfigure.OffkvLeaderAutoConfiguration;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Report;
import io.offkv.leader.LeaderElection;
import io.offkv.leader.LeaderOnly;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** What leadership costs a caller in this process. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
public class LeaderCallBench {

    static class Jobs {
        @LeaderOnly
        void run() {
            throw new AssertionError("Ran on a follower");
        }
    }

    private final Deque<AnnotationConfigApplicationContext> apps = new ArrayDeque<>();
    private volatile boolean field;
    private LeaderElection leader;
    private Jobs onFollower;

    @Test
    void report() throws Exception {
        Map<String, Double> nanos = new HashMap<>();
        new Runner(new OptionsBuilder()
                        .include(LeaderCallBench.class.getName())
                        .shouldFailOnError(true)
                        .build())
                .run()
                .forEach(run -> nanos.put(
                        run.getPrimaryResult().getLabel(),
                        run.getPrimaryResult().getScore()));
        Report.cost("isLeader() on the leader", "ns", nanos.get("isLeader"), "a plain field", nanos.get("plainField"));
        Report.cost(
                "A skipped @LeaderOnly call", "ns", nanos.get("skippedCall"), "a plain field", nanos.get("plainField"));
    }

    @Setup
    public void start() {
        leader = instance().getBean(LeaderElection.class);
        Eventually.holds(() -> assertThat(leader.isLeader()).isTrue());
        onFollower = instance().getBean(Jobs.class);
    }

    @TearDown
    public void stop() {
        apps.forEach(AnnotationConfigApplicationContext::close);
    }

    @Benchmark
    public boolean plainField() {
        return field;
    }

    @Benchmark
    public boolean isLeader() {
        return leader.isLeader();
    }

    @Benchmark
    public void skippedCall() {
        onFollower.run();
    }

    private AnnotationConfigApplicationContext instance() {
        AnnotationConfigApplicationContext app = new AnnotationConfigApplicationContext();
        TestPropertyValues.of("offkv.url=mem://bench").applyTo(app);
        app.register(Jobs.class, OffkvAutoConfiguration.class, OffkvLeaderAutoConfiguration.class);
        app.refresh();
        apps.push(app);
        return app;
    }
}
