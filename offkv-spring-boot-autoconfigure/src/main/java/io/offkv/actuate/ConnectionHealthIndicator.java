package io.offkv.actuate;

import io.offkv.kv.ClientStatus;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** The {@code offkv} health component: UP while the store serves a linearizable read. */
public final class ConnectionHealthIndicator implements HealthIndicator {

    /** A probe should not have to wait for the client's whole timeout. */
    private static final long PATIENCE_SECONDS = 2;

    private final KvClient client;

    public ConnectionHealthIndicator(KvClient client) {
        this.client = client;
    }

    @Override
    public Health health() {
        Health.Builder health;
        try {
            client.async().ping().orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).join();
            health = Health.up();
        } catch (CompletionException e) {
            String reason = e.getCause() instanceof KvException known ? known.getMessage() : null;
            health = Health.down()
                    .withDetail("reason", reason != null ? reason : "No answer within " + PATIENCE_SECONDS + " s");
        }
        ClientStatus status = client.status();
        return health.withDetail("store", status.store())
                .withDetail("url", status.url())
                .build();
    }
}
