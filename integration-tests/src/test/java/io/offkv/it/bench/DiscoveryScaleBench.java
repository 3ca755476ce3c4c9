package io.offkv.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.discovery.OffkvDiscoveryClient;
import io.offkv.it.kit.Report;
import io.offkv.it.kit.Samples;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.Txn;
import io.offkv.kv.Watch;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One instance joins a large service: how long until a caller lists it, beside a watch that parses nothing. */
class DiscoveryScaleBench {

    private static final int ROUNDS = 30;
    private static final String RECORD = """
            {"name":"shop","id":"i","address":"127.0.0.1","port":8080,"sslPort":null,"payload":{"@class":\
            "org.springframework.cloud.zookeeper.discovery.ZookeeperInstance","id":"i","name":"shop","metadata":\
            {"instance_status":"UP"}},"registrationTimeUTC":1700000000000,"serviceType":"DYNAMIC","uriSpec":{"parts":\
            [{"value":"scheme","variable":true},{"value":"://","variable":false},{"value":"address","variable":true},\
            {"value":":","variable":false},{"value":"port","variable":true}]}}""";

    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#real")
    void oneJoins(TestStore store) throws Exception {
        for (int instances : List.of(10, 5_000)) {
            String url = store.freshUrl();
            try (KvClient writer = KvClient.open(url);
                    KvClient reader = KvClient.open(url)) {
                fill(writer, instances);
                Samples listed = new Samples();
                Samples watched = new Samples();
                for (int turn = 0; turn < 4; turn++) {
                    // One at a time, or they would share the store's work. The first turn warms up.
                    Semaphore seen = new Semaphore(0);
                    try (var caller = new OffkvDiscoveryClient(reader, List.of(), Duration.ZERO, seen::release)) {
                        time(writer, seen, turn == 0 ? new Samples() : listed);
                        assertThat(caller.getInstances("shop")).hasSize(instances);
                    }
                    try (Watch watch = reader.watch("/services", event -> seen.release())) {
                        watch.started().join();
                        time(writer, seen, turn == 0 ? new Samples() : watched);
                    }
                }
                Report.latency(
                        "One joins " + instances + " instances, "
                                + reader.status().store(),
                        listed,
                        "KvClient.watch",
                        watched);
            }
        }
    }

    private static void fill(KvClient writer, int instances) {
        writer.put("/services/shop", "");
        for (int first = 0; first < instances; first += 10) {
            Txn txn = Txn.begin();
            for (int i = first; i < first + 10; i++) {
                txn = txn.createLeased("/services/shop/i" + i, RECORD);
            }
            writer.commit(txn);
        }
    }

    private static void time(KvClient writer, Semaphore seen, Samples samples) throws Exception {
        seen.acquire();
        for (int round = 0; round < ROUNDS; round++) {
            samples.time(() -> {
                writer.createLeased("/services/shop/joining", RECORD);
                seen.acquire();
            });
            writer.erase("/services/shop/joining");
            seen.acquire();
        }
    }
}
