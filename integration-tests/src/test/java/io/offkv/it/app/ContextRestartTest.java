package io.offkv.it.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Child;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Jvm;
import io.offkv.kv.KvClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

class ContextRestartTest {

    /** As devtools does by starting anew, and as the test context cache does by pausing a context that is not in use. */
    @Test
    void anAppWorksAgainAfterEachRestartAndLeavesNoThread() {
        try (Child child = Jvm.of(Restarter.class).start()) {
            assertThat(child.awaitExit(Duration.ofMinutes(3)))
                    .as(child.output())
                    .isZero();
        }
    }

    static final class Restarter {

        public static void main(String[] args) {
            for (int round = 0; round < 3; round++) {
                try (ConfigurableApplicationContext app = new WholeApp("mem://restart").start()) {
                    assertWorks(app, "started " + round);
                    assertThat(app.getBeanNamesForType(Executor.class))
                            .as("only Boot's own")
                            .containsOnly("applicationTaskExecutor", "taskScheduler");
                    app.pause();
                    app.restart();
                    assertWorks(app, "resumed " + round);
                    assertThat(ownThreads()).isNotEmpty().allMatch(Thread::isDaemon);
                }
                Eventually.holds(() -> assertThat(ownThreads()).isEmpty());
            }
        }

        private static void assertWorks(ConfigurableApplicationContext app, String greeting) {
            WholeApp.Shop shop = app.getBean(WholeApp.Shop.class);
            KvClient kv = app.getBean(KvClient.class);
            int runs = shop.runs();
            kv.put("/config/shop/greeting", greeting);
            Eventually.holds(() -> {
                assertThat(shop.greeting()).isEqualTo(greeting);
                assertThat(shop.runs()).isGreaterThan(runs);
                assertThat(kv.tree("/services").children("/services/shop")).hasSize(1);
            });
        }

        private static List<Thread> ownThreads() {
            return Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().startsWith("offkv-"))
                    .toList();
        }
    }
}
