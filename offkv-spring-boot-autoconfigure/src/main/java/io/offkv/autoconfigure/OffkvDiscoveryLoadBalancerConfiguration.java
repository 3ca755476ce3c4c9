package io.offkv.autoconfigure;

import io.offkv.discovery.OffkvDiscoveryClient;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cloud.loadbalancer.annotation.LoadBalancerClients;
import org.springframework.cloud.loadbalancer.config.LoadBalancerZoneConfig;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Lets each change reach Spring Cloud LoadBalancer at once. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(LoadBalancerClients.class)
@ConditionalOnBean(OffkvDiscoveryClient.class)
@LoadBalancerClients(defaultConfiguration = OffkvDiscoveryPerServiceConfiguration.class)
final class OffkvDiscoveryLoadBalancerConfiguration {

    @Bean
    @ConditionalOnMissingBean
    LoadBalancerZoneConfig offkvLoadBalancerZone(ApplicationContext context, OffkvDiscoveryProperties properties) {
        String chosen = context.getEnvironment().getProperty("spring.cloud.loadbalancer.zone");
        return new LoadBalancerZoneConfig(
                chosen != null
                        ? chosen
                        : new OffkvDiscoverySelf(context, properties).zone().orElse(null));
    }
}
