package io.offkv.sample;

import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.Txn;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.support.EnvironmentPostProcessorApplicationListener;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Lets several copies run with no arguments: each takes the next free port, and all share an embedded ZooKeeper. */
final class DemoDefaults implements ApplicationListener<ApplicationEnvironmentPreparedEvent>, Ordered {

    private static final int FIRST_PORT = 8080;

    /** After application.yml is read, and before offkv connects. */
    @Override
    public int getOrder() {
        return EnvironmentPostProcessorApplicationListener.DEFAULT_ORDER + 1;
    }

    @Override
    public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
        ConfigurableEnvironment environment = event.getEnvironment();
        Map<String, Object> defaults = new HashMap<>();
        if (!environment.containsProperty("server.port")) {
            defaults.put(
                    "server.port",
                    IntStream.range(FIRST_PORT, FIRST_PORT + 100)
                            .filter(DemoDefaults::isFree)
                            .findFirst()
                            .orElse(0));
        }
        if (!environment.containsProperty("offkv.url")) {
            int port = environment.getRequiredProperty("sample.zookeeper.port", Integer.class);
            EmbeddedZooKeeper.hostOrStandBy(port, Path.of(environment.getRequiredProperty("sample.zookeeper.data")));
            String url = "zk://127.0.0.1:" + port;
            seed(url, environment.getRequiredProperty("spring.application.name"));
            defaults.put("offkv.url", url);
        }
        environment.getPropertySources().addLast(new MapPropertySource("demo", defaults));
    }

    private static void seed(String url, String application) {
        try (KvClient kv = KvClient.open(KvSettings.of(url).withTimeout(Duration.ofSeconds(30)))) {
            // The first copy starts afresh: a bad value left from the last run would rightly stop it from starting.
            if (kv.tree("/services").below("/services/" + application).isEmpty()) {
                String layer = "/config/" + application;
                kv.commit(Txn.begin()
                        .put(layer + "/greeting", "Hello from ZooKeeper")
                        .put(layer + "/shop/discount", "10"));
            }
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
