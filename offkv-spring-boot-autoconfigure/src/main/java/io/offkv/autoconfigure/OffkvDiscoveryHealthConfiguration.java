package io.offkv.autoconfigure;

import io.offkv.actuate.RegistrationHealthIndicator;
import io.offkv.discovery.OffkvAutoRegistration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The {@code offkvRegistration} health component. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HealthIndicator.class)
@ConditionalOnBean(OffkvAutoRegistration.class)
final class OffkvDiscoveryHealthConfiguration {

    @Bean
    @ConditionalOnEnabledHealthIndicator("offkv-registration")
    @ConditionalOnMissingBean(name = "offkvRegistrationHealthIndicator")
    RegistrationHealthIndicator offkvRegistrationHealthIndicator(OffkvAutoRegistration autoRegistration) {
        return new RegistrationHealthIndicator(autoRegistration);
    }
}
