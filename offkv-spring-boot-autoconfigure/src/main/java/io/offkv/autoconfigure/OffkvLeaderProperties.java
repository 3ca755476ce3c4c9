package io.offkv.autoconfigure;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Leadership.
 *
 * @param enabled Whether this instance stands in elections. If it does not, it skips every leader-only method.
 * @param id How other instances see this one when it leads. Defaults to pid@host.
 * @param shutdownTimeout How long shutting down or resigning waits for running jobs before it interrupts them.
 */
@ConfigurationProperties("offkv.leader")
record OffkvLeaderProperties(
        @DefaultValue("true") boolean enabled,
        @Nullable String id,
        @DefaultValue("20s") Duration shutdownTimeout) {

    OffkvLeaderProperties {
        if (shutdownTimeout.isNegative()) {
            throw new IllegalArgumentException("offkv.leader.shutdown-timeout must not be negative");
        }
    }

    /**
     * Locks.
     *
     * @param enabled Whether there is a Locks bean.
     */
    @ConfigurationProperties("offkv.locks")
    record ForLocks(@DefaultValue("true") boolean enabled) {}
}
