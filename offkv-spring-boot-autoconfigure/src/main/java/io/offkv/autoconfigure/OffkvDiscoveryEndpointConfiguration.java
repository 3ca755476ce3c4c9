package io.offkv.autoconfigure;

import io.offkv.discovery.OffkvServiceRegistry;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Makes {@code /actuator/serviceregistry} answer a mistyped status with 400 and the reason, instead of 500. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(OperationInvokerAdvisor.class)
@ConditionalOnBean(OffkvServiceRegistry.class)
final class OffkvDiscoveryEndpointConfiguration {

    @Bean
    OperationInvokerAdvisor offkvStatusRefusals() {
        return (endpoint, type, parameters, invoker) -> !endpoint.toString().equals("serviceregistry")
                ? invoker
                : context -> {
                    try {
                        return invoker.invoke(context);
                    } catch (IllegalArgumentException e) {
                        String reason = String.valueOf(e.getMessage());
                        throw new InvalidEndpointRequestException(reason, reason, e);
                    }
                };
    }
}
