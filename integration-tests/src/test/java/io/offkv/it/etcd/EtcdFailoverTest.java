package io.offkv.it.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcd.jetcd.api.LeaseKeepAliveRequest;
import io.etcd.jetcd.api.WatchRequest;
import io.offkv.it.kit.Child;
import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.EtcdCluster;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Jvm;
import io.offkv.it.kit.Ports;
import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TcpProxy;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.Lease;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.Txn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class EtcdFailoverTest {

    private final Cluster shared = TestStore.ETCD.shared();
    private final int port = shared.ports().get(0);
    private final String prefix = TestStore.freshPrefix();
    private final Wire wire = new Wire();
    private final Recorder recorder = new Recorder();

    @Test
    void aSilentFirstAddressGetsNoWrite() {
        try (TcpProxy silent = new TcpProxy(port)) {
            silent.blackHole();
            try (KvClient kv = KvClient.openLazily(KvSettings.of(shared.url(List.of(silent.port(), port), prefix)))) {
                kv.createLeased("/a", "1");

                assertThat(shared.nativeGet(prefix + "/a")).contains("1");
            }
        }
    }

    @Test
    void readsWatchesAndTheLeaseLeaveAnAddressThatFallsSilent() {
        try (TcpProxy first = new TcpProxy(port);
                TcpProxy second = new TcpProxy(port)) {
            second.cut();
            try (KvClient kv = wire.open(shared.url(List.of(first.port(), second.port()), prefix))) {
                Lease lease = kv.lease();
                kv.createLeased("/a", "1");
                kv.watch("/b", recorder).started().join();
                second.heal();

                first.blackHole();
                shared.nativePut(prefix + "/b", "2");

                assertThat(kv.get("/b").text()).isEqualTo("2");
                recorder.awaitState(Map.of("/b", "2"));
                awaitRenewal(lease);
                assertThat(kv.exists("/a")).isTrue();
            }
        }
    }

    @Test
    void aMemberWithoutAQuorumIsLeftAndRefusesWritesForCertain() {
        try (Cluster broken = TestStore.ETCD.start(3);
                KvClient alone =
                        KvClient.open(KvSettings.of(broken.url(broken.ports().subList(0, 1), prefix))
                                .withTimeout(Duration.ofSeconds(3)))) {
            alone.watch("/a", recorder);
            recorder.awaitState(Map.of());
            recorder.errors.clear();
            broken.nodes().subList(1, 3).forEach(Child::kill);
            Eventually.holds(() -> assertThat(recorder.errors).isNotEmpty());

            assertThatThrownBy(() -> alone.set("/a", "never")).isInstanceOf(StoreUnavailableException.class);
            try (KvClient kv = KvClient.open(shared.url(List.of(broken.ports().get(0), port), prefix))) {
                kv.set("/b", "elsewhere");
                assertThat(shared.nativeGet(prefix + "/b")).contains("elsewhere");
            }

            broken.restartAll();
            broken.nativePut(prefix + "/a/b", "back");
            recorder.awaitState(Map.of("/a/b", "back"));
        }
    }

    @Test
    void theLeaseAndWatchesOutliveTheLeader() {
        try (Cluster etcd = TestStore.ETCD.start(3)) {
            int leader = etcd.leader();
            List<Integer> leaderFirst = new ArrayList<>(etcd.ports());
            Collections.rotate(leaderFirst, -leader);
            try (KvClient kv = wire.open(etcd.url(leaderFirst, prefix))) {
                Lease lease = kv.lease();
                kv.createLeased("/a", "1");
                kv.watch("/a", recorder).started().join();

                etcd.nodes().get(leader).kill();
                Eventually.holds(() -> assertThat(recorder.recoveries).hasPositiveValue());
                awaitRenewal(lease);

                kv.set("/a", "2");
                recorder.awaitState(Map.of("/a", "2"));
            }
        }
    }

    @Test
    void aWatchOnAMemberThatWasCutOffCatchesUpPastACompaction() {
        try (Cluster etcd = TestStore.ETCD.start(3)) {
            int follower = etcd.leader() == 2 ? 1 : 2;
            try (KvClient kv = wire.open(etcd.url(List.of(etcd.ports().get(follower)), prefix));
                    KvClient writer = wire.open(etcd.url(List.of(etcd.ports().get(0)), prefix))) {
                kv.put("/w/old", "1");
                kv.watch("/w", recorder).started().join();

                etcd.nodes().get(follower).pause();
                writer.commit(Txn.begin().erase("/w/old").create("/w/new", "2"));
                etcd.compact();
                etcd.nodes().get(follower).resume();

                recorder.awaitState(Map.of("/w", "", "/w/new", "2"));
            }
        }
    }

    @Test
    void renewalsGoOnWhileTheOtherCallsAreStuck() {
        CompletableFuture<Void> unstuck = new CompletableFuture<>();
        try (KvClient kv = wire.open(shared.url(prefix))) {
            Lease lease = kv.lease();
            wire.beforeSending = message -> {
                if (message instanceof WatchRequest) {
                    unstuck.join();
                }
            };
            kv.watch("/a", recorder);
            try {
                awaitRenewal(lease);
                assertThat(wire.sent(LeaseKeepAliveRequest.class)).isNotEmpty();
            } finally {
                unstuck.complete(null);
            }
        }
    }

    @Test
    void aNameIsResolvedAgainWhenItsServerMoves(@TempDir Path folder) throws IOException {
        Path hosts = Files.writeString(folder.resolve("hosts"), Ports.LOOPBACK + " etcd.test\n");
        try (Cluster old = TestStore.ETCD.start(1)) {
            int samePort = old.ports().get(0);
            String newAddress = "127.0.0.2:" + samePort;
            old.nativePut("/home", "old");
            try (Cluster ignored = new EtcdCluster(1, "--listen-client-urls=http://" + newAddress);
                    KvClient moved = wire.open("etcd://" + newAddress);
                    Child app = Jvm.of(PrintingWatcher.class)
                            .option("-Djdk.net.hosts.file=" + hosts)
                            .option("-Dsun.net.inetaddr.ttl=0")
                            .start("etcd://etcd.test:" + samePort)) {
                moved.set("/home", "new");
                app.awaitOutput("{/home=old}");

                Files.writeString(hosts, "127.0.0.2 etcd.test\n");
                old.killAll();

                app.awaitOutput("{/home=new}");
            }
        }
    }

    /** Waits until a renewal sent from now on has succeeded. */
    private static void awaitRenewal(Lease lease) {
        long outlast = System.nanoTime() + lease.ttl().toNanos() * 9 / 10;
        Eventually.holds(() -> {
            assertThat(lease.isValid()).isTrue();
            assertThat(System.nanoTime() + lease.remaining().toNanos() - outlast)
                    .isPositive();
        });
    }

    /** Prints each state of the tree at a URL. */
    static final class PrintingWatcher {

        private PrintingWatcher() {}

        public static void main(String[] args) throws IOException {
            try (KvClient kv = KvClient.openLazily(KvSettings.of(args[0]))) {
                kv.watch("/", event -> System.out.println(Recorder.texts(event.snapshot())));
                System.in.readAllBytes();
            }
        }
    }
}
