package io.offkv.actuate;

import io.offkv.config.ConfigStatus;
import io.offkv.coordination.HeldLock;
import io.offkv.leader.ElectionStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/** The answer of {@link OffkvEndpoint}. The part of a feature that is switched off is null. */
public record OffkvDescriptor(
        Connection connection,
        @Nullable Config config,
        @Nullable List<ElectionStatus> elections,
        @Nullable List<HeldLock> locks,
        @Nullable FleetView fleet)
        implements OperationResponseBody {

    /** {@code lease} is null while the client holds none. */
    public record Connection(
            String store,
            String url,
            boolean connected,
            @Nullable LeaseTimes lease) {}

    public record LeaseTimes(Duration ttl, Duration remaining) {}

    public record Config(
            String version,
            Instant since,
            ConfigStatus.Source source,
            List<ConfigStatus.LayerVersion> layers,
            List<HeldBack> heldBack,
            List<ConfigStatus.NeedsRestart> needsRestart) {}

    /** {@code value} is sanitized. It is null for a document or an erased key. */
    public record HeldBack(
            String key,
            String layer,
            String reason,
            @Nullable Object value) {}

    /** {@code instances} is null if the store did not answer in time. */
    public record FleetView(String self, @Nullable List<FleetMember> instances) {}
}
