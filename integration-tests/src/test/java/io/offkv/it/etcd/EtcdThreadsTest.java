package io.offkv.it.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Child;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Jvm;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class EtcdThreadsTest {

    @Test
    void theDriversThreadsAreNamedDaemonsThatEndOnClose() {
        try (Child app = Jvm.of(Census.class).start(TestStore.ETCD.freshUrl())) {
            assertThat(app.awaitExit(Duration.ofMinutes(2))).as(app.output()).isZero();
        }
    }

    /** Runs in a JVM of its own, where every new thread is the client's. */
    static final class Census {

        private Census() {}

        public static void main(String[] args) {
            Set<Thread> before = Thread.getAllStackTraces().keySet();
            Supplier<List<Thread>> added = () -> Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> !before.contains(thread))
                    // The JDK's one timer for futures, and its pool.
                    .filter(thread ->
                            !thread.getName().matches("CompletableFutureDelayScheduler|ForkJoinPool.common.*"))
                    .toList();
            try (KvClient kv = KvClient.open(KvSettings.of(args[0]).withTimeout(Duration.ofMinutes(1)))) {
                kv.createLeased("/a", "1");
                kv.watch("/a", event -> {}).started().join();

                assertThat(added.get()).isNotEmpty().allMatch(Census::isOurs);
            }
            assertThat(added.get()).allMatch(Census::isOurs);
            Eventually.holds(() -> assertThat(added.get()).isEmpty());
        }

        private static boolean isOurs(Thread thread) {
            return thread.isDaemon() && thread.getName().startsWith("offkv-");
        }
    }
}
