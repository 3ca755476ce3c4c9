package io.offkv.it.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Child;
import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Jvm;
import io.offkv.it.kit.Ports;
import io.offkv.it.kit.TestStore;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** An app on Spring Cloud ZooKeeper and one on offkv, in separate JVMs on one ZooKeeper. */
@EnabledIf("onZooKeeper")
class InteropTest {

    private final RestClient http = RestClient.builder()
            .requestFactory(new JdkClientHttpRequestFactory())
            .defaultStatusHandler(status -> true, (request, response) -> {})
            .build();

    static boolean onZooKeeper() {
        return TestStore.all().contains(TestStore.ZOOKEEPER);
    }

    @Test
    void theyFindAndCallEachOther() {
        Cluster zooKeeper = TestStore.ZOOKEEPER.shared();
        String prefix = TestStore.freshPrefix();
        List<String> peerArguments = new ArrayList<>(Peers.zooKeeperArguments(zooKeeper, prefix));
        peerArguments.add("--spring.cloud.zookeeper.discovery.metadata.zone=south");
        List<String> ownArguments = List.of("--offkv.url=" + zooKeeper.url(prefix), "--offkv.discovery.zone=north");
        int oldPort = Ports.free();
        int newPort = Ports.free();
        try (Child peer = start("old", oldPort, Peers.zooKeeperClassPath(), peerArguments);
                Child own = start("new", newPort, Peers.offkvClassPath(), ownArguments)) {
            peer.awaitOutput(NeutralApp.READY);
            own.awaitOutput(NeutralApp.READY);

            Eventually.holds(() -> assertThat(get(newPort, "/list/old"))
                    .isEqualTo("[http://127.0.0.1:" + oldPort + " {instance_status=UP, zone=south}]"));
            Eventually.holds(() -> assertThat(get(oldPort, "/list/new"))
                    .isEqualTo("[http://127.0.0.1:" + newPort + " {instance_status=UP, zone=north}]"));
            assertThat(get(newPort, "/call/old")).isEqualTo("old");
            assertThat(get(oldPort, "/call/new")).isEqualTo("new");

            peer.terminate();
            Eventually.holds(() -> assertThat(get(newPort, "/list/old")).isEqualTo("[]"));
            assertThat(get(newPort, "/call/old")).contains("500");
            own.awaitOutput("No servers available for service: old");
        }
    }

    private static Child start(String name, int port, List<String> classPath, List<String> more) {
        List<String> arguments = new ArrayList<>(more);
        arguments.addAll(List.of("--spring.application.name=" + name, "--spring.cloud.loadbalancer.cache.ttl=1h"));
        return Jvm.of(NeutralApp.class).classPath(classPath).start(Apps.arguments(port, arguments));
    }

    private String get(int port, String path) {
        return http.get().uri("http://127.0.0.1:" + port + path).retrieve().body(String.class);
    }
}
