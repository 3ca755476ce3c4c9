package io.offkv.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.context.annotation.Import;

/** Registration and look-up. It comes before Spring Cloud's own wiring, which builds on these beans. */
@AutoConfiguration(
        after = OffkvAutoConfiguration.class,
        beforeName = {
            "org.springframework.cloud.client.CommonsClientAutoConfiguration",
            "org.springframework.cloud.client.ReactiveCommonsClientAutoConfiguration",
            "org.springframework.cloud.client.discovery.composite.CompositeDiscoveryClientAutoConfiguration",
            "org.springframework.cloud.client.discovery.composite.reactive.ReactiveCompositeDiscoveryClientAutoConfiguration",
            "org.springframework.cloud.client.discovery.simple.SimpleDiscoveryClientAutoConfiguration",
            "org.springframework.cloud.client.discovery.simple.reactive.SimpleReactiveDiscoveryClientAutoConfiguration",
            "org.springframework.cloud.client.serviceregistry.ServiceRegistryAutoConfiguration",
            "org.springframework.cloud.loadbalancer.config.LoadBalancerAutoConfiguration"
        })
@ConditionalOnClass(DiscoveryClient.class)
@ConditionalOnOffkvEnabled({"offkv.discovery.enabled", "spring.cloud.discovery.enabled"})
@EnableConfigurationProperties(OffkvDiscoveryProperties.class)
@Import({
    OffkvDiscoveryRegistrationConfiguration.class,
    OffkvDiscoveryHealthConfiguration.class,
    OffkvDiscoveryEndpointConfiguration.class,
    OffkvDiscoveryLookupConfiguration.class,
    OffkvDiscoveryReactiveConfiguration.class,
    OffkvDiscoveryLoadBalancerConfiguration.class
})
public final class OffkvDiscoveryAutoConfiguration {}
