package io.offkv.actuate;

import io.offkv.config.ConfigStatus;
import io.offkv.config.OffkvConfig;
import io.offkv.coordination.Locks;
import io.offkv.kv.ClientStatus;
import io.offkv.kv.KvClient;
import io.offkv.kv.Lease;
import io.offkv.leader.Elections;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** {@code /actuator/offkv}: all that offkv knows of this instance and its fleet. It answers during an outage too. */
@Endpoint(id = "offkv")
public final class OffkvEndpoint {

    /** The features to describe. One that is switched off is null. */
    public record Features(
            @Nullable OffkvConfig config,
            @Nullable Elections elections,
            @Nullable Locks locks,
            @Nullable Fleet fleet) {}

    private static final long PATIENCE_SECONDS = 2;

    private final KvClient client;
    private final Features features;
    private final HeldValues heldValues;
    private final Predicate<SecurityContext> showsValues;

    public OffkvEndpoint(
            KvClient client, Features features, HeldValues heldValues, Predicate<SecurityContext> showsValues) {
        this.client = client;
        this.features = features;
        this.heldValues = heldValues;
        this.showsValues = showsValues;
    }

    @ReadOperation
    public OffkvDescriptor offkv(SecurityContext caller) {
        Fleet fleet = features.fleet();
        CompletableFuture<OffkvDescriptor.FleetView> fleetView = fleet == null
                ? null
                : ifPrompt(fleet.members())
                        .thenApply(members -> new OffkvDescriptor.FleetView(fleet.id(), members.orElse(null)));
        return new OffkvDescriptor(
                connection(),
                features.config() == null ? null : config(features.config().status(), caller),
                features.elections() == null ? null : features.elections().status(),
                features.locks() == null ? null : features.locks().held(),
                fleetView == null ? null : fleetView.join());
    }

    /** Nothing, if the store refuses or is slow. */
    static <T> CompletableFuture<Optional<T>> ifPrompt(CompletableFuture<T> read) {
        return read.orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).handle((value, error) -> Optional.ofNullable(value));
    }

    private OffkvDescriptor.Connection connection() {
        ClientStatus status = client.status();
        Lease lease = status.lease();
        return new OffkvDescriptor.Connection(
                status.store(),
                status.url(),
                status.connected(),
                lease == null ? null : new OffkvDescriptor.LeaseTimes(lease.ttl(), lease.remaining()));
    }

    private OffkvDescriptor.Config config(ConfigStatus status, SecurityContext caller) {
        return new OffkvDescriptor.Config(
                status.version(),
                status.since(),
                status.source(),
                status.layers(),
                heldValues.describe(status.heldBack(), showsValues.test(caller)),
                status.needsRestart());
    }
}
