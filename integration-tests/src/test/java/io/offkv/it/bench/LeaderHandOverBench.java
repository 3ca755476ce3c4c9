package io.offkv.it.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.offkv.coordination.Candidate;
import io.offkv.coordination.Election;
import io.offkv.coordination.Grant;
import io.offkv.it.kit.Ports;
import io.offkv.it.kit.Report;
import io.offkv.it.kit.Samples;
import io.offkv.it.kit.TcpProxy;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.integration.leader.Context;
import org.springframework.integration.leader.DefaultCandidate;
import org.springframework.integration.support.leader.LockRegistryLeaderInitiator;

/** From a leader's going until its waiting successor is told that it leads. */
class LeaderHandOverBench {

    private static final int WARM_UPS = 1500;
    private static final int ROUNDS = 40;

    /** etcd takes up to 100 ms to bring a watch from a past revision, as its own elections use, up to date. */
    private static final long SETTLE_MILLIS = 120;

    /** One connection of one library. */
    private interface Entrant {
        /** Campaigns, and returns what withdraws. */
        Samples.Work enter(Runnable onGranted) throws Exception;
    }

    /** Two entrants that hand leadership back and forth. */
    private static final class Relay {

        final Samples samples = new Samples();
        private final List<Entrant> entrants;
        private Samples.Work withdrawal = () -> {};

        Relay(Callable<Entrant> connect) throws Exception {
            entrants = List.of(connect.call(), connect.call());
        }

        void handOver(int round) throws Exception {
            CompletableFuture<Long> granted = new CompletableFuture<>();
            Samples.Work next = entrants.get(round & 1).enter(() -> granted.complete(System.nanoTime()));
            Thread.sleep(round < 0 ? 2 : SETTLE_MILLIS);
            long began = System.nanoTime();
            withdrawal.run();
            long elapsed = granted.get(1, TimeUnit.MINUTES) - began;
            if (round >= 0) {
                samples.add(elapsed);
            }
            withdrawal = next;
        }
    }

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#real")
    void onClose(TestStore store) throws Exception {
        String url = store.freshUrl();
        int port = store.shared().ports().get(0);
        Relay ours = new Relay(() -> offkv(url));
        Map<String, Relay> peer = switch (store) {
            case ZOOKEEPER -> Map.of("LeaderLatch", new Relay(() -> leaderLatch(port)));
            case ETCD -> Map.of("jetcd", new Relay(() -> jetcd(port)));
            case POSTGRES -> Map.of("Spring Integration JDBC", new Relay(() -> springIntegration(port)));
            default -> Map.of();
        };
        for (int round = -WARM_UPS; round < ROUNDS; round++) {
            ours.handOver(round);
            for (Relay theirs : peer.values()) {
                theirs.handOver(round);
            }
        }
        String work = store + " leader hand-over on close";
        if (peer.isEmpty()) {
            Report.alone(work, "ms", ours.samples.medianMillis());
        }
        for (Map.Entry<String, Relay> theirs : peer.entrySet()) {
            theirs.getValue().withdrawal.run();
            Report.latency(work, ours.samples, theirs.getKey(), theirs.getValue().samples);
        }
    }

    /** The leader's link is cut as soon as it leads, when its lease has the longest to run. */
    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#real")
    void afterACrash(TestStore store) throws Exception {
        String prefix = TestStore.freshPrefix();
        TcpProxy link = own(new TcpProxy(store.shared().ports().get(0)));
        Entrant successor = offkv(store.shared().url(prefix));
        CountDownLatch leads = new CountDownLatch(1);
        CompletableFuture<Long> succeeded = new CompletableFuture<>();
        offkv(store.shared().url(List.of(link.port()), prefix)).enter(leads::countDown);
        leads.await();

        link.cut();
        long began = System.nanoTime();
        successor.enter(() -> succeeded.complete(System.nanoTime()));

        double seconds = (succeeded.get(1, TimeUnit.MINUTES) - began) / 1e9;
        Report.cost(store + " leader hand-over after a crash", "s", seconds, "the TTL", 10);
        link.heal();
    }

    private Entrant offkv(String url) {
        Candidate candidate = own(Candidate.open(own(KvClient.open(url)), "bench", null));
        return onGranted -> {
            Election election = candidate.election("default", new Election.Listener() {
                @Override
                public void onGranted(Grant term) {
                    onGranted.run();
                }

                @Override
                public void onRevoked(Grant term) {}
            });
            election.campaign();
            return () -> election.withdraw().get();
        };
    }

    private Entrant leaderLatch(int port) throws InterruptedException {
        CuratorFramework curator = own(LockPeers.curator(port));
        return onGranted -> {
            LeaderLatch latch = new LeaderLatch(curator, "/latch");
            latch.addListener(new LeaderLatchListener() {
                @Override
                public void isLeader() {
                    onGranted.run();
                }

                @Override
                public void notLeader() {}
            });
            latch.start();
            return latch::close;
        };
    }

    private Entrant jetcd(int port) throws Exception {
        Client client = own(Client.builder()
                .endpoints("http://" + Ports.LOOPBACK + ":" + port)
                .build());
        long lease = client.getLeaseClient().grant(600).get().getID();
        ByteSequence name = ByteSequence.from("/election", UTF_8);
        return onGranted -> {
            var won = client.getElectionClient()
                    .campaign(name, lease, name)
                    .whenComplete((response, error) -> onGranted.run());
            return () ->
                    client.getElectionClient().resign(won.get().getLeader()).get();
        };
    }

    private Entrant springIntegration(int port) {
        HikariDataSource pool = own(LockPeers.pool(port));
        var registry = LockPeers.jdbcLocks(pool);
        return onGranted -> {
            LockRegistryLeaderInitiator initiator = new LockRegistryLeaderInitiator(registry, new DefaultCandidate() {
                @Override
                public void onGranted(Context context) {
                    onGranted.run();
                }
            });
            initiator.setBusyWaitMillis(1);
            initiator.start();
            return initiator::destroy;
        };
    }

    private <T extends AutoCloseable> T own(T resource) {
        opened.push(resource);
        return resource;
    }
}
