package io.offkv.leader;

import io.offkv.coordination.Candidate;
import io.offkv.coordination.Election;
import io.offkv.coordination.Grant;
import io.offkv.coordination.Leader;
import io.offkv.kv.spi.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;

/** An election that publishes Spring events, and waits for its jobs before it steps down. */
final class ManagedElection implements LeaderElection, Election.Listener {

    private static final Logger log = LoggerFactory.getLogger(ManagedElection.class);

    final JobGate gate;
    final Election election;
    private final String name;
    private final Duration shutdownTimeout;
    private final ApplicationEventPublisher events;
    private volatile @Nullable Thread publishing;

    ManagedElection(
            String name,
            Candidate candidate,
            Duration shutdownTimeout,
            ApplicationEventPublisher events,
            List<LeaderObserver> observers) {
        this.name = name;
        this.shutdownTimeout = shutdownTimeout;
        this.events = events;
        this.gate = new JobGate(this, observers);
        this.election = candidate.election(name, this);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Optional<Grant> term() {
        return election.term();
    }

    @Override
    public Optional<Leader> leader() {
        try {
            return election.leader().join();
        } catch (CompletionException e) {
            throw Futures.toKvException(e);
        }
    }

    @Override
    public void resign() {
        awaitUnlessAwaited(election.resign());
    }

    /** Stepping down waits for jobs and listeners, so they must not wait for it. */
    void awaitUnlessAwaited(CompletableFuture<?> steppedDown) {
        if (Job.current() == null && !Thread.currentThread().equals(publishing)) {
            steppedDown.join();
        }
    }

    @Override
    public CompletableFuture<?> windDown() {
        return gate.drain(shutdownTimeout);
    }

    @Override
    public void onGranted(Grant term) {
        log.info("This instance leads the election {}, with token {}", name, term.token());
        gate.observers.forEach(observer -> observer.onTerm(name));
        publish(new LeadershipGrantedEvent(name, term.token()));
    }

    @Override
    public void onRevoked(Grant term) {
        log.info("This instance no longer leads the election {}", name);
        publish(new LeadershipRevokedEvent(name, term.token()));
    }

    private void publish(Object event) {
        publishing = Thread.currentThread();
        try {
            events.publishEvent(event);
        } finally {
            publishing = null;
        }
    }

    @Override
    public String toString() {
        return "election " + name;
    }
}
