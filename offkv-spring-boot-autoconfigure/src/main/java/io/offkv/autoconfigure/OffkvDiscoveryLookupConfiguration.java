package io.offkv.autoconfigure;

import io.offkv.discovery.Heartbeats;
import io.offkv.discovery.OffkvDiscoveryClient;
import io.offkv.kv.KvClient;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** The discovery client. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnOffkvEnabled("offkv.discovery.lookup")
@ConditionalOnMissingBean(DiscoveryClient.class)
final class OffkvDiscoveryLookupConfiguration {

    @Bean
    Heartbeats offkvHeartbeats(ApplicationEventPublisher publisher) {
        return new Heartbeats(publisher);
    }

    /** Never lazy, so that the lists are in memory before the first request or outage. */
    @Bean
    @Lazy(false)
    OffkvDiscoveryClient offkvDiscoveryClient(
            KvClient client, OffkvDiscoveryProperties properties, Heartbeats heartbeats) {
        return new OffkvDiscoveryClient(client, properties.services(), properties.recoveryGrace(), heartbeats::changed);
    }
}
