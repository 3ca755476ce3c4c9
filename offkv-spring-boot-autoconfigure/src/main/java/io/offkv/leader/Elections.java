package io.offkv.leader;

import io.offkv.coordination.Candidate;
import io.offkv.coordination.Layout;
import io.offkv.coordination.Leader;
import io.offkv.kv.KvClient;
import io.offkv.kv.spi.Futures;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.SmartApplicationListener;

/** The elections in which this instance stands, from when the application is ready until it stops. */
public final class Elections implements SmartLifecycle, SmartApplicationListener, AutoCloseable {

    private static final Duration STATUS_WAIT = Duration.ofSeconds(2);

    final KvClient client;
    private final String application;
    private final Candidate candidate;
    private final Duration shutdownTimeout;
    private final ApplicationContext context;
    private final Map<String, ManagedElection> byName = new ConcurrentSkipListMap<>();
    private final List<LeaderObserver> observers = new CopyOnWriteArrayList<>();
    private boolean ready;
    private boolean running;

    /**
     * @param id how others see this instance; {@code pid@host} if null
     * @param shutdownTimeout how long stepping down waits for running jobs
     */
    public Elections(
            KvClient client,
            String application,
            @Nullable String id,
            Duration shutdownTimeout,
            ApplicationContext context) {
        this.client = client;
        this.application = application;
        this.candidate = Candidate.open(client, application, id);
        this.shutdownTimeout = shutdownTimeout;
        this.context = context;
    }

    /** The election of this name, in which this instance stands from now on. */
    public LeaderElection get(String name) {
        ManagedElection known = byName.get(name.strip());
        return known != null ? known : add(name.strip());
    }

    /** How other instances see this one. */
    public String id() {
        return candidate.id();
    }

    /** Each election with its leader, by name. Never throws, and gives the store two seconds at most. */
    public List<ElectionStatus> status() {
        return Futures.all(byName.values().stream().map(Elections::statusOf).toList())
                .join();
    }

    public synchronized void addObserver(LeaderObserver observer) {
        observers.add(observer);
        byName.values().forEach(observer::onElection);
    }

    String tickKey(String election, String job) {
        return Layout.tick(application, election, job);
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        return type == ApplicationReadyEvent.class || type == ContextRefreshedEvent.class;
    }

    @Override
    public void onApplicationEvent(ApplicationEvent event) {
        boolean nowReady = event instanceof ApplicationReadyEvent readiness
                ? context.equals(readiness.getApplicationContext())
                // Only a context that SpringApplication runs will hear that it is ready.
                : context.equals(event.getSource()) && !context.containsLocalBean("springApplicationArguments");
        if (nowReady) {
            becomeReady();
        }
    }

    @Override
    public synchronized void start() {
        running = true;
        byName.values().forEach(this::campaignIfDue);
    }

    @Override
    public void stop() {
        Map<ManagedElection, CompletableFuture<?>> withdrawals = new HashMap<>();
        synchronized (this) {
            running = false;
            byName.values().forEach(managed -> withdrawals.put(managed, managed.election.withdraw()));
        }
        withdrawals.forEach(ManagedElection::awaitUnlessAwaited);
    }

    @Override
    public synchronized boolean isRunning() {
        return running;
    }

    @Override
    public void close() {
        candidate.close();
    }

    private synchronized void becomeReady() {
        ready = true;
        byName.values().forEach(this::campaignIfDue);
    }

    private synchronized ManagedElection add(String name) {
        ManagedElection managed = byName.get(name);
        if (managed == null) {
            managed = new ManagedElection(name, candidate, shutdownTimeout, context, observers);
            byName.put(name, managed);
            for (LeaderObserver observer : observers) {
                observer.onElection(managed);
            }
            campaignIfDue(managed);
        }
        return managed;
    }

    private void campaignIfDue(ManagedElection managed) {
        if (ready && running) {
            managed.election.campaign();
        }
    }

    private static CompletableFuture<ElectionStatus> statusOf(ManagedElection managed) {
        return managed.election
                .leader()
                .completeOnTimeout(Optional.empty(), STATUS_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(error -> Optional.empty())
                .thenApply(leader -> new ElectionStatus(
                        managed.name(),
                        managed.isLeader(),
                        leader.map(Leader::id).orElse(null),
                        leader.map(Leader::token).orElse(null)));
    }
}
