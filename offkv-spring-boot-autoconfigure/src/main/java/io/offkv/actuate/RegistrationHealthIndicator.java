package io.offkv.actuate;

import io.offkv.discovery.OffkvAutoRegistration;
import io.offkv.discovery.RegistrationState;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.cloud.client.serviceregistry.Registration;

/** UP only while this instance's key exists under a lease within its local deadline. Makes no call to the store. */
public final class RegistrationHealthIndicator implements HealthIndicator {

    private final OffkvAutoRegistration autoRegistration;

    public RegistrationHealthIndicator(OffkvAutoRegistration autoRegistration) {
        this.autoRegistration = autoRegistration;
    }

    @Override
    public Health health() {
        RegistrationState state = autoRegistration.state();
        Registration registration = autoRegistration.registration();
        Health.Builder health = switch (state.kind()) {
            case REGISTERED ->
                Health.up()
                        .withDetail("uri", registration.getUri().toString())
                        .withDetail("instanceStatus", autoRegistration.status());
            case MISSING -> Health.down();
            case WITHDRAWN -> Health.outOfService();
            case NOT_APPLICABLE -> Health.unknown();
        };
        if (!state.reason().isEmpty()) {
            health.withDetail("reason", state.reason());
        }
        return health.withDetail("service", registration.getServiceId())
                .withDetail("id", String.valueOf(registration.getInstanceId()))
                .build();
    }
}
