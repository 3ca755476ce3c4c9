package io.offkv.autoconfigure;

import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.cache.support.NoOpCacheManager;
import org.springframework.cloud.loadbalancer.cache.LoadBalancerCacheManager;
import org.springframework.context.annotation.Bean;

/**
 * Goes into the context that LoadBalancer makes for each service, where it hides the expiring cache. Zones, weights and
 * an app's own suppliers then work unchanged, and the app's own caching never sees this manager.
 */
final class OffkvDiscoveryUncached {

    /** An app that asks for the cache in so many words keeps it. */
    @Bean
    @ConditionalOnProperty(
            name = "spring.cloud.loadbalancer.cache.enabled",
            havingValue = "false",
            matchIfMissing = true)
    LoadBalancerCacheManager offkvLoadBalancerCacheManager() {
        return new NoCache();
    }

    private static final class NoCache extends NoOpCacheManager implements LoadBalancerCacheManager {}
}
