package io.offkv.discovery;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.kv.KvClient;
import io.offkv.kv.Watch;
import io.offkv.kv.spi.Futures;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;

/**
 * Lists the instances that are in service, from memory that one watch feeds. Only a call that comes before the watch's
 * first snapshot waits; if none comes in time, calls fail until one does. The lists are unmodifiable.
 */
public final class OffkvDiscoveryClient implements DiscoveryClient, AutoCloseable {

    private final Catalog catalog;
    private final Watch watch;

    /**
     * Starts to watch, and returns at once.
     *
     * @param services the services to know of; all if empty
     * @param recoveryGrace how long instances have to register again after an outage
     * @param onChange runs after a list has changed, and must not block
     */
    public OffkvDiscoveryClient(
            KvClient client, Collection<String> services, Duration recoveryGrace, Runnable onChange) {
        List<String> keys = services.stream().map(ServiceKeys::service).toList();
        catalog = new Catalog(recoveryGrace, onChange);
        watch = client.watch(keys.isEmpty() ? List.of(ServiceKeys.ROOT) : keys, catalog);
    }

    @Override
    public String description() {
        return "offkv";
    }

    @Override
    public List<ServiceInstance> getInstances(String serviceId) {
        awaitLoaded();
        return catalog.instances(serviceId);
    }

    @Override
    public List<String> getServices() {
        awaitLoaded();
        return catalog.names();
    }

    /** Never waits, so it is empty before the first snapshot. */
    List<ServiceInstance> instancesNow(String serviceId) {
        return catalog.instances(serviceId);
    }

    /** Once this has completed normally, no look-up waits. */
    CompletableFuture<?> loaded() {
        return catalog.isLoaded() ? completedFuture(true) : watch.started();
    }

    private void awaitLoaded() {
        if (!catalog.isLoaded()) {
            try {
                loaded().join();
            } catch (CompletionException e) {
                throw Futures.toKvException(e);
            }
        }
    }

    @Override
    public void close() {
        watch.close();
        catalog.close();
    }
}
