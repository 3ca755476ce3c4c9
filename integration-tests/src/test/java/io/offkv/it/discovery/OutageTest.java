package io.offkv.it.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.discovery.OffkvDiscoveryClient;
import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.TcpProxy;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.context.ConfigurableApplicationContext;

class OutageTest {

    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#real")
    @Execution(ExecutionMode.CONCURRENT)
    void instancesReturnAndCallersNeverRunDry(TestStore store) {
        try (Cluster cluster = store.start(1);
                TcpProxy link = new TcpProxy(cluster.ports().get(0));
                KvClient client = KvClient.open(cluster.url("/p"));
                OffkvDiscoveryClient caller =
                        new OffkvDiscoveryClient(client, List.of(), Duration.ofHours(1), () -> {});
                ConfigurableApplicationContext a = shop(cluster.url(List.of(link.port()), "/p"), "a");
                ConfigurableApplicationContext b = shop(cluster.url(List.of(link.port()), "/p"), "b")) {
            Eventually.holds(() -> assertThat(ids(caller)).containsExactly("a", "b"));
            String record = cluster.nativeGet("/p/services/shop/a").orElseThrow();
            Eventually.holds(() -> assertThat(health(a).getStatus()).isEqualTo(Status.UP));

            cluster.nativeErase("/p/services/shop/a");
            Eventually.holds(
                    () -> assertThat(cluster.nativeGet("/p/services/shop/a")).contains(record));
            catchUp(client, caller, "before", record);
            long lastCreation = client.get("/services/shop/a").createdVersion();

            link.cut();
            cluster.killAll();
            for (ConfigurableApplicationContext shop : List.of(a, b)) {
                Eventually.holds(() -> assertThat(health(shop).getDetails().get("reason"))
                        .asString()
                        .startsWith("the lease has ended"));
                assertThat(health(shop).getStatus()).isEqualTo(Status.DOWN);
            }
            assertThat(ids(caller)).containsExactly("a", "b");

            // The store is back and the shops cannot reach it yet. Their keys go, as when the leases lapse there.
            cluster.restartAll();
            client.ping();
            client.erase("/services/shop");
            catchUp(client, caller, "after", record);
            assertThat(ids(caller)).containsExactly("a", "b");

            link.heal();
            for (ConfigurableApplicationContext shop : List.of(a, b)) {
                Eventually.holds(() -> assertThat(health(shop).getStatus()).isEqualTo(Status.UP));
                assertThat(client.get("/services/shop/" + Shop.idOf(shop)).createdVersion())
                        .isGreaterThan(lastCreation);
            }
            catchUp(client, caller, "healed", record);
            assertThat(ids(caller)).containsExactly("a", "b");

            a.stop();
            b.stop();
            Eventually.holds(() ->
                    assertThat(ids(caller)).as("those that stop are not held").isEmpty());
        }
    }

    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#real")
    @Execution(ExecutionMode.CONCURRENT)
    void anInstanceThatLostItsLeaseRegistersUnderANewOne(TestStore store) {
        Cluster cluster = store.shared();
        String prefix = TestStore.freshPrefix();
        try (TcpProxy link = new TcpProxy(cluster.ports().get(0));
                KvClient client = KvClient.open(cluster.url(prefix));
                ConfigurableApplicationContext shop = shop(cluster.url(List.of(link.port()), prefix), "a")) {
            Eventually.holds(() -> assertThat(health(shop).getStatus()).isEqualTo(Status.UP));
            long firstCreation = client.get("/services/shop/a").createdVersion();

            link.blackHole();
            Eventually.holds(() -> assertThat(health(shop).getStatus()).isEqualTo(Status.DOWN));
            link.heal();

            Eventually.holds(() -> assertThat(health(shop).getStatus()).isEqualTo(Status.UP));
            assertThat(client.get("/services/shop/a").createdVersion()).isGreaterThan(firstCreation);
        }
    }

    private static ConfigurableApplicationContext shop(String url, String id) {
        return Shop.start(
                url, "--offkv.discovery.id=" + id, "--offkv.session-ttl=5s", "--offkv.discovery.shutdown-delay=0");
    }

    /** Watches keep order, so a caller that lists this new service has seen all that came before. */
    private static void catchUp(KvClient client, DiscoveryClient caller, String marker, String record) {
        client.put("/services/" + marker + "/x", record);
        Eventually.holds(() -> assertThat(caller.getServices()).contains(marker));
    }

    private static List<String> ids(DiscoveryClient caller) {
        return caller.getInstances("shop").stream()
                .map(ServiceInstance::getInstanceId)
                .toList();
    }

    private static Health health(ConfigurableApplicationContext shop) {
        return shop.getBean("offkvRegistrationHealthIndicator", HealthIndicator.class)
                .health();
    }
}
