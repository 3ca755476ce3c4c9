package io.offkv.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Service discovery.
 *
 * @param enabled Whether to register and look up instances.
 * @param register Whether to register this app.
 * @param lookup Whether to watch other instances and provide the discovery clients.
 * @param name Service name to register under. Defaults to spring.application.name.
 * @param id Id of this instance, unique within its service. Defaults to a random one at each start.
 * @param host Host that callers use. Defaults to server.address, or else to the first address that is not loopback.
 * @param port Port that callers use. Defaults to the main web server's. An app with neither does not register.
 * @param secure Whether callers use HTTPS. Defaults to whether server.ssl is on.
 * @param zone Zone of this instance, for LoadBalancer's zone preference. Defaults to spring.cloud.loadbalancer.zone.
 * @param metadata Further entries for callers to read.
 * @param services Services to look up; others then have no instances. Defaults to all.
 * @param shutdownDelay How long the server keeps taking requests after deregistering, so that callers notice first.
 * @param recoveryGrace How long callers wait for instances to register again once the store is back from an outage.
 */
@ConfigurationProperties("offkv.discovery")
record OffkvDiscoveryProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("true") boolean register,
        @DefaultValue("true") boolean lookup,
        @Nullable String name,
        @Nullable String id,
        @Nullable String host,
        @Nullable Integer port,
        @Nullable Boolean secure,
        @Nullable String zone,
        @DefaultValue Map<String, String> metadata,
        @DefaultValue List<String> services,
        @DefaultValue("1s") Duration shutdownDelay,
        @DefaultValue("15s") Duration recoveryGrace) {

    OffkvDiscoveryProperties {
        if (port != null && (port < 1 || port > 65_535)) {
            throw new IllegalArgumentException(
                    "offkv.discovery.port must be from 1 to 65535; leave it out to register the server's own port");
        }
        if (shutdownDelay.isNegative() || recoveryGrace.isNegative()) {
            throw new IllegalArgumentException(
                    "offkv.discovery.shutdown-delay and recovery-grace must not be negative");
        }
        services = services.stream()
                .map(String::strip)
                .filter(service -> !service.isEmpty())
                .toList();
    }

    @Override
    public String toString() {
        return "OffkvDiscoveryProperties";
    }
}
