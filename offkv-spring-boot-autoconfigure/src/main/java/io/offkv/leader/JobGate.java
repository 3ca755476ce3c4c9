package io.offkv.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.coordination.Grant;
import io.offkv.kv.spi.Futures;
import io.offkv.leader.LeaderObserver.Skip;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Admits jobs while an election is led, and knows which are running. */
final class JobGate {

    private static final Logger log = LoggerFactory.getLogger(JobGate.class);
    private static final Duration AFTER_INTERRUPT = Duration.ofSeconds(2);

    final LeaderElection election;
    final List<LeaderObserver> observers;
    private final Set<Job> running = ConcurrentHashMap.newKeySet();

    JobGate(LeaderElection election, List<LeaderObserver> observers) {
        this.election = election;
        this.observers = observers;
    }

    static JobGate of(LeaderElection election) {
        return election instanceof ManagedElection managed ? managed.gate : new JobGate(election, List.of());
    }

    /** Null if the job is to be skipped. */
    @Nullable
    Job admit(String name) {
        // What a running job calls is a part of it, and goes on while the instance waits for it to finish.
        Job outer = running.isEmpty() ? null : Job.current();
        boolean nested = outer != null && outer.gate.equals(this);
        Grant term = outer != null && nested ? outer.term : election.term().orElse(null);
        if (term == null) {
            for (LeaderObserver observer : observers) {
                observer.onSkip(election.name(), name, Skip.NOT_LEADER);
            }
            return null;
        }
        Job job = new Job(this, name, term);
        job.tick = outer == null ? null : outer.tick;
        running.add(job);
        Future<?> alarm = term.onLost(job::abort);
        Futures.onEnd(job.ended, () -> {
            alarm.cancel(false);
            running.remove(job);
        });
        // Asked again now that the job is listed: whoever steps down either sees it or is seen here.
        if ((nested || election.isLeader()) && term.isHeld()) {
            return job;
        }
        job.skip(Skip.NOT_LEADER);
        return null;
    }

    Runnable wrap(Runnable task) {
        return () -> {
            Job job = admit("runnable");
            if (job != null) {
                job.call(() -> {
                    task.run();
                    return null;
                });
                job.end(true);
            }
        };
    }

    /** Completes when the running jobs have ended, or have been interrupted after the limit and given a moment. */
    CompletableFuture<?> drain(Duration limit) {
        return allEnd(limit).thenCompose(ended -> {
            if (ended) {
                return completedFuture(true);
            }
            log.warn("Interrupting the jobs of the election {}, which did not end within {}", election.name(), limit);
            running.forEach(Job::abort);
            return allEnd(AFTER_INTERRUPT);
        });
    }

    private CompletableFuture<Boolean> allEnd(Duration limit) {
        return Futures.all(running.stream().map(job -> job.ended).toList())
                .thenApply(all -> true)
                .completeOnTimeout(false, limit.toMillis(), TimeUnit.MILLISECONDS);
    }
}
