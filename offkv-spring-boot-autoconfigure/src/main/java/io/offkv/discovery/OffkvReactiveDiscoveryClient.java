package io.offkv.discovery;

import java.util.List;
import java.util.function.Supplier;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The lists of an {@link OffkvDiscoveryClient} as of each subscription. Never blocks. */
public final class OffkvReactiveDiscoveryClient implements ReactiveDiscoveryClient {

    private final OffkvDiscoveryClient client;

    public OffkvReactiveDiscoveryClient(OffkvDiscoveryClient client) {
        this.client = client;
    }

    @Override
    public String description() {
        return client.description();
    }

    @Override
    public Flux<ServiceInstance> getInstances(String serviceId) {
        return onceLoaded(() -> client.getInstances(serviceId));
    }

    @Override
    public Flux<String> getServices() {
        return onceLoaded(client::getServices);
    }

    private <T> Flux<T> onceLoaded(Supplier<List<T>> list) {
        return Mono.fromFuture(client::loaded).flatMapIterable(loaded -> list.get());
    }
}
