package io.offkv.it.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.TestStore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.context.ConfigurableApplicationContext;

class RollingRestartTest {

    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#all")
    @Execution(ExecutionMode.CONCURRENT)
    void noRequestFails(TestStore store) {
        String url = store.freshUrl();
        Deque<ConfigurableApplicationContext> shops = new ArrayDeque<>();
        try (ConfigurableApplicationContext caller = Caller.start(url)) {
            IntStream.range(0, 3).forEach(i -> shops.add(Shop.start(url)));
            Eventually.holds(
                    () -> assertThat(caller.getBean(DiscoveryClient.class).getInstances("shop"))
                            .hasSize(3));
            List<Load> loads = Caller.calls(caller).stream().map(Load::new).toList();
            try {
                for (int restarts = 0; restarts < 3; restarts++) {
                    awaitRequestsAtEach(shops, loads);
                    shops.remove().close();
                    shops.add(Shop.start(url));
                }
                awaitRequestsAtEach(shops, loads);
            } finally {
                loads.forEach(Load::stop);
            }
            for (Load load : loads) {
                assertThat(load.failures).isEmpty();
                assertThat(load.answered).hasSize(6);
            }
        } finally {
            shops.stream()
                    .map(shop -> CompletableFuture.runAsync(shop::close, task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    private static void awaitRequestsAtEach(Collection<ConfigurableApplicationContext> shops, List<Load> loads) {
        List<String> ids = shops.stream().map(Shop::idOf).toList();
        Eventually.holds(() -> loads.forEach(load -> assertThat(load.answered).containsAll(ids)));
    }

    /** Threads that each send one request after another. */
    private static final class Load {

        final Set<String> answered = ConcurrentHashMap.newKeySet();
        final Set<String> failures = ConcurrentHashMap.newKeySet();
        private final List<CompletableFuture<Void>> senders = new ArrayList<>();
        private volatile boolean stopped;

        Load(Supplier<String> call) {
            for (int i = 0; i < 2; i++) {
                senders.add(CompletableFuture.runAsync(() -> send(call), task -> new Thread(task).start()));
            }
        }

        private void send(Supplier<String> call) {
            while (!stopped) {
                try {
                    answered.add(call.get());
                } catch (RuntimeException e) {
                    failures.add(e.toString());
                }
            }
        }

        void stop() {
            stopped = true;
            senders.forEach(CompletableFuture::join);
        }
    }
}
