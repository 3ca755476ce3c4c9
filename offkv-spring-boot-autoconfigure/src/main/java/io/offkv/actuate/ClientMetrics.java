package io.offkv.actuate;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvException;
import io.offkv.kv.Lease;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.StoreUnavailableException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Meters of the client's calls, connection and lease. No tag holds a key. */
public final class ClientMetrics implements MeterBinder {

    private record Tags(String operation, String outcome) {}

    private final KvClient client;

    public ClientMetrics(KvClient client) {
        this.client = client;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Gauge.builder("offkv.connected", client, kv -> kv.status().connected() ? 1 : 0)
                .description("Whether the latest exchange with the store succeeded")
                .register(registry);
        TimeGauge.builder("offkv.lease.remaining", client, TimeUnit.MILLISECONDS, ClientMetrics::leaseMillis)
                .description("How long the lease stays valid without a renewal; 0 with no lease")
                .register(registry);
        Map<Tags, Timer> timers = new ConcurrentHashMap<>();
        client.addObserver((operation, nanos, error) -> timers.computeIfAbsent(
                        new Tags(operation, outcome(error)), tags -> timer(tags, registry))
                .record(nanos, TimeUnit.NANOSECONDS));
    }

    private static Timer timer(Tags tags, MeterRegistry registry) {
        return Timer.builder("offkv.calls")
                .description("Calls to the store")
                .tags("operation", tags.operation, "outcome", tags.outcome)
                .register(registry);
    }

    private static double leaseMillis(KvClient client) {
        Lease lease = client.status().lease();
        return lease == null ? 0 : (double) lease.remaining().toMillis();
    }

    private static String outcome(@Nullable KvException error) {
        if (error == null) {
            return "success";
        }
        if (error instanceof OutcomeUnknownException) {
            return "unknown";
        }
        if (error instanceof StoreUnavailableException) {
            return "unavailable";
        }
        return error instanceof PermissionDeniedException ? "denied" : "refused";
    }
}
