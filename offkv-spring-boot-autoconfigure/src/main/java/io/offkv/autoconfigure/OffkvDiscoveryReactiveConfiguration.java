package io.offkv.autoconfigure;

import io.offkv.discovery.OffkvDiscoveryClient;
import io.offkv.discovery.OffkvReactiveDiscoveryClient;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.publisher.Flux;

/** The reactive discovery client, for apps that have Reactor. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Flux.class)
@ConditionalOnOffkvEnabled("spring.cloud.discovery.reactive.enabled")
@ConditionalOnBean(OffkvDiscoveryClient.class)
final class OffkvDiscoveryReactiveConfiguration {

    @Bean
    @ConditionalOnMissingBean(ReactiveDiscoveryClient.class)
    OffkvReactiveDiscoveryClient offkvReactiveDiscoveryClient(OffkvDiscoveryClient client) {
        return new OffkvReactiveDiscoveryClient(client);
    }
}
