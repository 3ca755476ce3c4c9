package io.offkv.actuate;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.offkv.leader.Elections;
import io.offkv.leader.LeaderElection;
import io.offkv.leader.LeaderObserver;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Meters of leadership and of its jobs. Their tags are the names of elections and methods, which the code bounds. */
public final class LeaderMeters implements MeterBinder {

    private final Elections elections;

    public LeaderMeters(Elections elections) {
        this.elections = elections;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        elections.addObserver(new Recorder(registry));
    }

    private static final class Recorder implements LeaderObserver {

        private record Skipped(String election, String job, Skip reason) {}

        private final MeterRegistry registry;
        private final Map<Skipped, Counter> skips = new ConcurrentHashMap<>();

        Recorder(MeterRegistry registry) {
            this.registry = registry;
        }

        @Override
        public void onElection(LeaderElection election) {
            Gauge.builder("offkv.leader", election, observed -> observed.isLeader() ? 1 : 0)
                    .description("1 while this instance leads")
                    .tag("election", election.name())
                    .register(registry);
            terms(election.name());
        }

        @Override
        public void onTerm(String election) {
            terms(election).increment();
        }

        @Override
        public void onRun(String election, String job, boolean succeeded, long nanos) {
            Timer.builder("offkv.leader.job.runs")
                    .description("Runs of leader-only jobs")
                    .tags("election", election, "task", job, "outcome", succeeded ? "success" : "error")
                    .register(registry)
                    .record(nanos, TimeUnit.NANOSECONDS);
        }

        @Override
        public void onSkip(String election, String job, Skip reason) {
            skips.computeIfAbsent(new Skipped(election, job, reason), this::counterOf)
                    .increment();
        }

        private Counter counterOf(Skipped skipped) {
            return Counter.builder("offkv.leader.job.skips")
                    .description("Calls of leader-only jobs that did not run")
                    .tags("election", skipped.election(), "task", skipped.job())
                    .tag("reason", skipped.reason().name().toLowerCase(Locale.ROOT))
                    .register(registry);
        }

        private Counter terms(String election) {
            return Counter.builder("offkv.leader.terms")
                    .description("Times that this instance became the leader")
                    .tag("election", election)
                    .register(registry);
        }
    }
}
