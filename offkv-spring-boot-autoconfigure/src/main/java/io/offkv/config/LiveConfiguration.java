package io.offkv.config;

import static java.util.Objects.requireNonNull;

import io.offkv.config.ConfigStatus.HeldBack;
import io.offkv.config.ConfigStatus.LayerVersion;
import io.offkv.config.ConfigStatus.Source;
import io.offkv.config.OffkvConfigChangedEvent.Values;
import io.offkv.kv.Change;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvException;
import io.offkv.kv.WatchEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * One app's configuration, from before its beans until it closes. Public for the auto-configuration only; apps use
 * {@link OffkvConfig}. Changes are applied one at a time, on the watch's thread.
 */
public final class LiveConfiguration implements OffkvConfig, AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(LiveConfiguration.class);
    private static final Duration LONGEST_SYNC = Duration.ofMinutes(1);
    private static final Duration LONGEST_CLOSE = Duration.ofSeconds(5);

    private final ConfigSettings settings;
    private final Layout layout;
    private final Versions versions;
    private final StoreSources layers;
    private final Backlog backlog;
    private final Reads reads = new Reads();
    private final StartUp startUp = new StartUp();
    private final Restarts restarts = new Restarts(reads);
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition progress = lock.newCondition();
    private volatile @Nullable Subscription subscription;
    private volatile @Nullable LiveBeans beans;
    private volatile ConfigStatus status;
    private volatile NavigableMap<String, Entry> latest = new TreeMap<>();
    private Source source = Source.NONE;
    private @Nullable String warning;
    private boolean heard;
    private boolean started;

    /** Adds the layers to the environment, empty as yet. */
    public LiveConfiguration(ConfigurableEnvironment environment, ConfigSettings settings) {
        this.settings = settings;
        layout = Layout.of(environment, settings.format());
        versions = new Versions(layout, settings, environment);
        layers = new StoreSources(environment, layout, versions.of(latest), reads);
        backlog = new Backlog(layout);
        status = new ConfigStatus(layers.running().digest(), Instant.now(), source, List.of(), List.of(), List.of());
        startUp.begin(reads);
    }

    /** Fills the layers from this client, in place of any earlier one, and keeps watching them. */
    public void connect(KvClient client) {
        disconnect();
        Subscription opened = new Subscription(client, layout, settings, this::onChange);
        subscription = opened;
        Subscription.Start start = opened.awaitStart();
        lock.lock();
        try {
            backlog.clear();
            if (!heard) {
                latest = start.entries();
                source = start.source();
                warning = start.warning();
            }
            reads.collecting(ignored -> {}, this::takeAll);
        } catch (Refusal refusal) {
            throw new InvalidConfigException(layout.describe(refusal, latest.keySet()));
        } finally {
            lock.unlock();
        }
    }

    private ConfigStatus takeAll() {
        LiveBeans built = beans;
        if (built == null) {
            layers.swap(versions.of(latest));
        } else {
            Set<String> keys = new HashSet<>(latest.keySet());
            keys.addAll(layers.running().entries().keySet());
            restarts.note(built.refresher.apply(versions.next(layers.running(), keys, latest), true));
        }
        return updateStatus();
    }

    private void disconnect() {
        Subscription old = subscription;
        if (old != null) {
            old.close();
            lock.lock();
            try {
                heard = false;
            } finally {
                lock.unlock();
            }
        }
    }

    /** Begins to learn what the context's beans read. */
    public void track(ConfigurableApplicationContext context) {
        layers.moveTo(context.getEnvironment());
        startUp.nameConditionsFrom(context.getBeanFactory());
        beans = new LiveBeans(context, layers, reads);
    }

    /** The {@link Live} of a {@code @ConfigurationProperties} type. */
    public Live<?> live(ResolvableType type) {
        return requireNonNull(beans).tracker.live(type);
    }

    /** Applies what has changed while the beans were built, and from now on each change as it comes. */
    public void start() {
        lock.lock();
        try {
            // A test context is refreshed again each time that it wakes from a pause.
            if (started) {
                return;
            }
            startUp.end();
            requireNonNull(beans).start();
            started = true;
            if (source != Source.STORE) {
                log.warn("{}", warning);
            }
            drain(true);
        } finally {
            lock.unlock();
        }
    }

    private void onChange(Subscription from, WatchEvent event) {
        lock.lock();
        try {
            if (from.isClosed()) {
                return;
            }
            latest = event.snapshot().entries();
            if (heard) {
                backlog.add(event.changes());
            } else if (warning != null) {
                // The app started without the store. A first event misses the keys that only the cache had.
                backlog.add(differencesFromRunning());
            }
            heard = true;
            source = Source.STORE;
            if (started) {
                drain(false);
            }
        } finally {
            progress.signalAll();
            lock.unlock();
        }
    }

    private List<Change> differencesFromRunning() {
        Map<String, Entry> running = layers.running().entries();
        return Stream.concat(
                        latest.keySet().stream(), running.keySet().stream().filter(key -> !latest.containsKey(key)))
                .map(key -> new Change(key, running.get(key), latest.get(key)))
                .filter(change -> !Objects.equals(change.before(), change.after()))
                .toList();
    }

    private void drain(boolean first) {
        ConfigStatus before = status;
        List<ApplicationEvent> events = new ArrayList<>();
        for (HeldBack fault : backlog.drain(keys -> apply(keys, events))) {
            log.warn("Holding back {} of the layer {}: {}", fault.key(), fault.layer(), fault.reason());
            events.add(new OffkvConfigRejectedEvent(this, fault));
        }
        if (!updateStatus().equals(before) || first) {
            events.add(new OffkvConfigStatusEvent(this, status));
            Subscription current = subscription;
            if (source == Source.STORE && current != null) {
                current.remember(layers.running());
            }
        }
        requireNonNull(beans).announcer.publish(events);
        layers.reindex();
    }

    private void apply(Set<String> keys, List<ApplicationEvent> events) {
        long began = System.nanoTime();
        Map<String, Values> changes =
                requireNonNull(beans).refresher.apply(versions.next(layers.running(), keys, latest), false);
        if (!changes.isEmpty()) {
            events.add(new OffkvConfigChangedEvent(this, changes, Duration.ofNanos(System.nanoTime() - began)));
            // With the context as its source, this event would make Spring Cloud rebind every properties bean.
            events.add(new EnvironmentChangeEvent(this, Set.copyOf(changes.keySet())));
            // Apps and libraries take this one as Spring Cloud's sign that a refresh is over.
            events.add(new RefreshScopeRefreshedEvent());
            log.info(
                    "Applied {} changed properties, such as {}",
                    changes.size(),
                    changes.keySet().stream().limit(5).toList());
            restarts.note(changes);
        }
    }

    private ConfigStatus updateStatus() {
        Version running = layers.running();
        String digest = running.digest();
        List<LayerVersion> layerVersions = IntStream.range(0, layout.places().size())
                .mapToObj(i -> new LayerVersion(
                        layout.places().get(i).name(),
                        Version.format(running.digests().get(i)),
                        running.layers().get(i).size()))
                .toList();
        Instant since = digest.equals(status.version()) ? status.since() : Instant.now();
        status = new ConfigStatus(digest, since, source, layerVersions, backlog.heldBack(latest), restarts.list());
        return status;
    }

    @Override
    public ConfigStatus status() {
        return status;
    }

    @Override
    public ConfigStatus sync() {
        if (lock.isHeldByCurrentThread()) {
            throw new IllegalStateException("sync() cannot wait for the change that it is called from");
        }
        long deadline = System.nanoTime() + LONGEST_SYNC.toNanos();
        try {
            while (deadline - System.nanoTime() > 0) {
                if (hasCaughtUpWith(requireNonNull(subscription).read(), deadline)) {
                    return status;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new KvException("Interrupted while waiting for the configuration");
        }
        throw new KvException(
                "The configuration has not caught up with the store within " + LONGEST_SYNC.toSeconds() + " s");
    }

    /** Gives up after a moment, as the watch may skip the state that was read. */
    private boolean hasCaughtUpWith(Map<String, Entry> stored, long deadline) throws InterruptedException {
        if (!lock.tryLock(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
            return false;
        }
        try {
            if (!started) {
                throw new IllegalStateException(
                        "sync() cannot wait while the context is starting: changes are applied after that");
            }
            long left = TimeUnit.MILLISECONDS.toNanos(100);
            while (!(heard && stored.equals(latest))) {
                if (left <= 0) {
                    return false;
                }
                left = progress.awaitNanos(left);
            }
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** Stops watching. A change that is under way gets a moment to finish, so that it builds no bean after this. */
    @Override
    public void close() {
        startUp.end();
        reads.current();
        Optional.ofNullable(subscription).ifPresent(Subscription::close);
        Optional.ofNullable(beans).ifPresent(LiveBeans::close);
        try {
            if (lock.tryLock(LONGEST_CLOSE.toNanos(), TimeUnit.NANOSECONDS)) {
                lock.unlock();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
