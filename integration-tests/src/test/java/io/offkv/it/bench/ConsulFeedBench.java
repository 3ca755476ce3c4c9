package io.offkv.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Report;
import io.offkv.it.kit.Samples;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a watch of configuration layers costs over the blocking query that fetches one of them. */
class ConsulFeedBench {

    private static final List<String> LAYERS =
            List.of("/config/application", "/config/application,prod", "/config/shop", "/config/shop,prod");

    @ParameterizedTest
    @ValueSource(ints = {10, 1_000, 10_000})
    void writeUntilTheWatchFires(int keys) throws Exception {
        String prefix = TestStore.freshPrefix();
        Cluster cluster = TestStore.CONSUL.shared();
        try (KvClient kv = KvClient.open(cluster.url(prefix));
                BareDriver bare = new ConsulDriver(cluster)) {
            Trees.fill(kv, "/config/application", 10, new byte[16]);
            Trees.fill(kv, "/config/shop", keys, new byte[16]);
            Trees.fill(kv, "/raw", keys, new byte[16]);
            Semaphore fired = new Semaphore(0);
            kv.watch(LAYERS, event -> fired.release());
            fired.acquire();
            Samples ours = new Samples();
            Samples theirs = new Samples();
            try (AutoCloseable ignored = bare.watch(prefix + "/raw", fired::release)) {
                int rounds = keys > 1_000 ? 30 : 300;
                for (int i = -rounds; i < rounds; i++) {
                    (i < 0 ? new Samples() : ours).time(() -> writeAndWait(bare, prefix + "/config/shop/k1", fired));
                    (i < 0 ? new Samples() : theirs).time(() -> writeAndWait(bare, prefix + "/raw/k1", fired));
                }
            }
            Report.latency(
                    "CONSUL write until a watch of four layers fires, " + keys + " keys", ours, "raw query", theirs);
        }
    }

    private static void writeAndWait(BareDriver bare, String path, Semaphore fired) throws Exception {
        bare.set(path, new byte[16]);
        assertThat(fired.tryAcquire(1, TimeUnit.MINUTES)).isTrue();
    }
}
