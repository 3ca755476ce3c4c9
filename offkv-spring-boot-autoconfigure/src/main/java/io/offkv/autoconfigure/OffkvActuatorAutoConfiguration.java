package io.offkv.autoconfigure;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.offkv.actuate.ClientMetrics;
import io.offkv.actuate.ConnectionHealthIndicator;
import io.offkv.kv.KvClient;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;

/** The connection's health and meters, each if its library is there. */
@AutoConfiguration(after = OffkvAutoConfiguration.class)
@ConditionalOnOffkvEnabled
@ConditionalOnBean(KvClient.class)
public final class OffkvActuatorAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static class HealthConfiguration {

        @Bean
        @ConditionalOnEnabledHealthIndicator("offkv")
        @ConditionalOnMissingBean(name = {"offkvHealthIndicator", "offkvHealthContributor"})
        ConnectionHealthIndicator offkvHealthIndicator(KvClient client) {
            return new ConnectionHealthIndicator(client);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static class MetricsConfiguration {

        @Bean
        @ConditionalOnMissingBean
        ClientMetrics offkvClientMetrics(KvClient client) {
            return new ClientMetrics(client);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(SanitizingFunction.class)
    static class SanitizingConfiguration {

        @Bean
        SanitizingFunction offkvSecretSanitizer(ConfigurableEnvironment environment) {
            return new SecretSanitizer(new ConnectionSetup(environment).properties());
        }
    }
}
