package io.offkv.autoconfigure;

import io.offkv.discovery.OffkvAutoRegistration;
import io.offkv.discovery.OffkvRegistration;
import io.offkv.discovery.OffkvServiceRegistry;
import io.offkv.kv.KvClient;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cloud.client.serviceregistry.AutoServiceRegistration;
import org.springframework.cloud.client.serviceregistry.Registration;
import org.springframework.cloud.client.serviceregistry.ServiceRegistry;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The registry, and this app's own place in it. */
@Configuration(proxyBeanMethods = false)
final class OffkvDiscoveryRegistrationConfiguration {

    private static final String REGISTER = "offkv.discovery.register";

    /** What {@code @EnableDiscoveryClient(autoRegister = false)} turns off. */
    private static final String AUTO_REGISTER = "spring.cloud.service-registry.auto-registration.enabled";

    @Bean
    @ConditionalOnMissingBean(ServiceRegistry.class)
    OffkvServiceRegistry offkvServiceRegistry(KvClient client) {
        return new OffkvServiceRegistry(client);
    }

    @Bean
    @ConditionalOnOffkvEnabled(REGISTER)
    @ConditionalOnBean(OffkvServiceRegistry.class)
    @ConditionalOnMissingBean(Registration.class)
    OffkvRegistration offkvRegistration(ApplicationContext context, OffkvDiscoveryProperties properties) {
        return new OffkvDiscoverySelf(context, properties).registration();
    }

    @Bean
    @ConditionalOnOffkvEnabled({REGISTER, AUTO_REGISTER})
    @ConditionalOnBean(OffkvServiceRegistry.class)
    @ConditionalOnMissingBean(AutoServiceRegistration.class)
    OffkvAutoRegistration offkvAutoRegistration(
            ApplicationContext context,
            OffkvServiceRegistry registry,
            Registration registration,
            OffkvDiscoveryProperties properties) {
        return new OffkvAutoRegistration(context, registry, registration, properties.shutdownDelay());
    }
}
