package io.offkv.autoconfigure;

import io.offkv.actuate.Fleet;
import io.offkv.actuate.HeldValues;
import io.offkv.actuate.OffkvEndpoint;
import io.offkv.config.ConfigSettings;
import io.offkv.config.OffkvConfig;
import io.offkv.coordination.Locks;
import io.offkv.kv.KvClient;
import io.offkv.leader.Elections;
import java.util.UUID;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;

/** The {@code offkv} endpoint. An instance joins the fleet view only where the endpoint is exposed. */
@AutoConfiguration(after = {OffkvConfigAutoConfiguration.class, OffkvLeaderAutoConfiguration.class})
@ConditionalOnOffkvEnabled
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnAvailableEndpoint(OffkvEndpoint.class)
@EnableConfigurationProperties(OffkvEndpointProperties.class)
public final class OffkvEndpointAutoConfiguration {

    @Bean
    @Lazy(false)
    @ConditionalOnBean(OffkvConfig.class)
    @ConditionalOnMissingBean
    Fleet offkvFleet(
            KvClient client, OffkvConfig config, ObjectProvider<Elections> elections, Environment environment) {
        String id = elections.stream()
                .map(Elections::id)
                .findFirst()
                .orElseGet(() -> UUID.randomUUID().toString());
        return new Fleet(
                client,
                config,
                environment
                        .getProperty("spring.application.name", "application")
                        .strip(),
                id);
    }

    @Bean
    @ConditionalOnMissingBean
    OffkvEndpoint offkvEndpoint(
            KvClient client,
            ObjectProvider<OffkvConfig> config,
            ObjectProvider<Elections> elections,
            ObjectProvider<Locks> locks,
            ObjectProvider<Fleet> fleet,
            ObjectProvider<SanitizingFunction> sanitizers,
            OffkvEndpointProperties properties,
            ConfigurableEnvironment environment) {
        boolean documents =
                EarlyConfig.settings(new ConnectionSetup(environment)).format() != ConfigSettings.Format.KEY_VALUE;
        return new OffkvEndpoint(
                client,
                new OffkvEndpoint.Features(
                        config.getIfUnique(), elections.getIfUnique(), locks.getIfUnique(), fleet.getIfUnique()),
                new HeldValues(client, sanitizers.orderedStream().toList(), documents),
                caller -> properties.showValues().isShown(caller, properties.roles()));
    }
}
