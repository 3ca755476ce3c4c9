package io.offkv.discovery;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.support.NoOpCache;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.loadbalancer.cache.LoadBalancerCacheManager;

/**
 * Takes the place of LoadBalancer's expiring cache for one service. It hands out only the very list that the discovery
 * client holds now, so it cannot be behind, and it spares each request a copy of that list through Reactor.
 */
public final class PushedListCache implements LoadBalancerCacheManager {

    /** A supplier below the cache, such as a health check, may start to filter at any time, so it is asked this often. */
    private static final long RECHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** When the suppliers below the cache were last seen to pass this list on unchanged. */
    private record Confirmed(List<ServiceInstance> list, long at) {}

    private final Cache cache;

    public PushedListCache(OffkvDiscoveryClient client) {
        this(client::instancesNow, System::nanoTime);
    }

    PushedListCache(Function<String, List<ServiceInstance>> lists, LongSupplier clock) {
        cache = new NoOpCache("offkv") {
            private volatile @Nullable Confirmed confirmed;

            @Override
            @SuppressWarnings("ReferenceEquality") // Each change makes a new list.
            public <T> @Nullable T get(Object service, @Nullable Class<T> type) {
                Confirmed last = confirmed;
                if (last == null || type == null || clock.getAsLong() - last.at >= RECHECK_NANOS) {
                    return null;
                }
                return last.list == lists.apply(service.toString()) ? type.cast(last.list) : null;
            }

            @Override
            public void put(Object service, @Nullable Object supplied) {
                List<ServiceInstance> list = lists.apply(service.toString());
                confirmed = list.equals(supplied) ? new Confirmed(list, clock.getAsLong()) : null;
            }
        };
    }

    @Override
    public Cache getCache(String name) {
        return cache;
    }

    @Override
    public Collection<String> getCacheNames() {
        return List.of(cache.getName());
    }
}
