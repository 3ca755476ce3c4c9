package io.offkv.autoconfigure;

import io.offkv.discovery.OffkvDiscoveryClient;
import io.offkv.discovery.PushedListCache;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;

/**
 * Goes into the context that LoadBalancer makes for each service, where it hides the expiring cache. Zones, weights and
 * an app's own suppliers then work unchanged, and the app's own caching never sees this manager.
 */
final class OffkvDiscoveryPerServiceConfiguration {

    /** An app that asks for the expiring cache in so many words keeps it. */
    @Bean
    @ConditionalOnProperty(
            name = "spring.cloud.loadbalancer.cache.enabled",
            havingValue = "false",
            matchIfMissing = true)
    PushedListCache offkvLoadBalancerCache(OffkvDiscoveryClient client) {
        return new PushedListCache(client);
    }
}
