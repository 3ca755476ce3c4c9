package io.offkv.it.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.offkv.it.faults.check.Usage;
import io.offkv.it.faults.nemesis.Link;
import io.offkv.it.faults.work.Publisher;
import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.TcpProxy;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.Txn;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Nothing grows in an app that goes through {@code -Dfaults.cycles} outages, with 100 config changes before each. */
class SoakFaultRun {

    private static final int CYCLES = Integer.getInteger("faults.cycles", 30);
    private static final int CHANGES_PER_CYCLE = 100;
    private static final int WARM_UP_CYCLES = 5;
    private static final String PREFIX = "/soak";
    private static final String LAYER = "/config/" + Publisher.APPLICATION;

    private KvClient operator;
    private Link link;
    private RemoteApp app;
    private long serial;

    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#real")
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void usageStaysFlat(TestStore store) {
        // The black hole keeps the app's abandoned connections open at the server, which must still admit the operator.
        try (Cluster cluster = store.startForACrowd();
                KvClient direct =
                        KvClient.open(KvSettings.of(cluster.url(PREFIX)).withTimeout(Duration.ofMinutes(1)));
                Link proxied = new Link("app", cluster, cluster.ports())) {
            operator = direct;
            link = proxied;
            operator.commit(Txn.begin()
                    .put(LAYER + "/serial", "0")
                    .put(passingKey(0), "")
                    .put("/flood", ""));
            try (RemoteApp started = new RemoteApp(SoakApp.class, "soak", link.url(PREFIX), "--offkv.session-ttl=2s")) {
                app = started;
                app.awaitReady();
                soak(store);
            }
        }
    }

    private void soak(TestStore store) {
        for (int i = 0; i < WARM_UP_CYCLES; i++) {
            cycle(i == 0);
        }
        // Losing a lease takes its TTL, so a store with long ones does it less often.
        long cyclesPerLoss = 5 * Math.max(1, app.ask("ttl", Duration.class).toSeconds());
        Usage before = usage();
        int leaseLosses = 0;
        for (int i = 0; i < CYCLES; i++) {
            boolean losesLease = i % cyclesPerLoss == 0;
            cycle(losesLease);
            leaseLosses += losesLease ? 1 : 0;
        }
        Usage after = awaitFlat(before);
        System.out.printf(
                "FAULTS %s soak: %d reconnects, %d of them with a lost lease, and %d config changes: from %s to %s%n",
                store, CYCLES, leaseLosses, CYCLES * CHANGES_PER_CYCLE, before, after);
        floodDuringAnOutage(store, after);
    }

    private void cycle(boolean losesLease) {
        for (int i = 0; i < CHANGES_PER_CYCLE; i++) {
            operator.commit(Txn.begin()
                    .erase(passingKey(serial))
                    .create(passingKey(++serial), "")
                    .set(LAYER + "/serial", Long.toString(serial)));
        }
        link.apply(TcpProxy::cut);
        if (losesLease) {
            Eventually.holds(() -> assertThat(app.ask("leased", Boolean.class)).isFalse());
        }
        healAndRecover();
    }

    /** Calls that have failed must leave nothing behind, though the outage goes on. */
    private void floodDuringAnOutage(TestStore store, Usage before) {
        link.apply(TcpProxy::blackHole);
        for (int i = 0; i < 4; i++) {
            assertThat(app.ask("flood", Long.class)).isPositive();
        }
        System.out.printf("FAULTS %s soak: calls during an outage: from %s to %s%n", store, before, awaitFlat(before));
        healAndRecover();
    }

    private void healAndRecover() {
        link.apply(TcpProxy::heal);
        Eventually.holds(() -> assertThat(app.ask(Long.toString(serial), Boolean.class))
                .as("the app is at work again")
                .isTrue());
    }

    /** Idle threads and the leftovers of a lost lease take some seconds to go. */
    private Usage awaitFlat(Usage before) {
        AtomicReference<Usage> now = new AtomicReference<>();
        await().atMost(Duration.ofMinutes(2))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> {
                    now.set(usage());
                    assertThat(now.get().grownSince(before))
                            .as("from %s to %s", before, now)
                            .isEmpty();
                });
        return now.get();
    }

    private Usage usage() {
        return app.ask("usage", Usage.class).withKeys(operator.tree("/").size());
    }

    private static String passingKey(long serial) {
        return LAYER + "/passing-" + serial;
    }
}
