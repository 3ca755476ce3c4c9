package io.offkv.discovery;

import static java.util.Objects.requireNonNull;

import io.offkv.kv.Change;
import io.offkv.kv.Entry;
import io.offkv.kv.KvException;
import io.offkv.kv.WatchEvent;
import io.offkv.kv.WatchListener;
import io.offkv.kv.spi.Threads;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cloud.client.ServiceInstance;

/** Turns a watch's changes into ready-made lists. Only changed records are parsed, and reading takes no lock. */
final class Catalog implements WatchListener, AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Catalog.class);

    private final Duration recoveryGrace;
    private final Runnable onChange;
    private final ScheduledExecutorService timer = Threads.timer("discovery");
    private final Map<String, Service> services = new HashMap<>();
    private final Map<String, List<ServiceInstance>> lists = new ConcurrentHashMap<>();
    private volatile List<String> names = List.of();
    private volatile boolean loaded;
    private int outages;

    Catalog(Duration recoveryGrace, Runnable onChange) {
        this.recoveryGrace = recoveryGrace;
        this.onChange = onChange;
    }

    boolean isLoaded() {
        return loaded;
    }

    List<ServiceInstance> instances(String name) {
        return lists.getOrDefault(name, List.of());
    }

    List<String> names() {
        return names;
    }

    @Override
    public synchronized void onChange(WatchEvent event) {
        Set<String> touched = new HashSet<>();
        for (Change change : event.changes()) {
            if (ServiceKeys.isInstance(change.key())) {
                String name = ServiceKeys.serviceOf(change.key());
                apply(change, services.computeIfAbsent(name, unknown -> new Service()));
                touched.add(name);
            }
        }
        publish(touched);
    }

    private static void apply(Change change, Service service) {
        Entry before = change.before();
        Entry after = change.after();
        if (after == null) {
            service.remove(change.key());
            return;
        }
        try {
            boolean fresh = before == null || before.createdVersion() != after.createdVersion();
            service.put(after.key(), RecordReader.read(after.key(), after.value()), fresh);
        } catch (InvalidRecordException e) {
            log.warn("The instance {} is left out: {}", after.key(), e.getMessage());
            service.remove(after.key());
        }
    }

    @Override
    public synchronized void onError(KvException error) {
        outages++;
        services.values().forEach(Service::remember);
    }

    @Override
    public synchronized void onRecovered() {
        int outage = outages;
        var unused = timer.schedule(() -> endGrace(outage), recoveryGrace.toMillis(), TimeUnit.MILLISECONDS);
    }

    private synchronized void endGrace(int outage) {
        if (outage == outages && loaded) {
            services.values().forEach(Service::forget);
            publish(Set.copyOf(services.keySet()));
        }
    }

    private void publish(Set<String> touched) {
        boolean changed = false;
        boolean namesChanged = false;
        for (String name : touched) {
            Service service = requireNonNull(services.get(name));
            List<ServiceInstance> now = service.listed();
            List<ServiceInstance> before = now.isEmpty() ? lists.remove(name) : lists.put(name, now);
            changed |= !now.equals(before == null ? List.of() : before);
            namesChanged |= now.isEmpty() != (before == null);
            if (service.isEmpty()) {
                services.remove(name);
            }
        }
        if (namesChanged) {
            names = lists.keySet().stream().sorted().toList();
        }
        loaded = true;
        if (changed) {
            onChange.run();
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
