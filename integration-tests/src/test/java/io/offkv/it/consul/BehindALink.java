package io.offkv.it.consul;

import io.offkv.it.kit.ConsulCluster;
import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TcpProxy;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.store.consul.ConsulCustomizer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;

/** A client on an empty tree whose traffic is counted, and a second one whose traffic is not. */
abstract class BehindALink {

    final String prefix = TestStore.freshPrefix();
    final List<String> requests = new CopyOnWriteArrayList<>();
    final ConsulCluster consul;
    final TcpProxy link;
    final KvClient kv;
    final KvClient direct;

    BehindALink(ConsulCluster consul) {
        this.consul = consul;
        link = new TcpProxy(consul.ports().get(0));
        ConsulCustomizer counter =
                request -> requests.add(request.getRequestLine().getUri());
        kv = KvClient.open(KvSettings.of(consul.url(List.of(link.port()), prefix))
                .withTimeout(Duration.ofSeconds(30))
                .withCustomizer(counter));
        direct = KvClient.open(consul.url(prefix));
    }

    @AfterEach
    void disconnect() {
        kv.close();
        direct.close();
        link.close();
    }

    Recorder record(String... keys) {
        Recorder recorder = new Recorder();
        kv.watch(List.of(keys), recorder).started().join();
        return recorder;
    }
}
