package io.offkv.it.bench;

import io.offkv.it.discovery.Apps;
import io.offkv.it.discovery.Peers;
import io.offkv.it.kit.Child;
import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Jvm;
import io.offkv.it.kit.Report;
import io.offkv.it.kit.Samples;
import io.offkv.it.kit.TestStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Look-ups, and changes as LoadBalancer sees them, beside Spring Cloud's discovery with a cache of 1 s. */
class DiscoveryBench {

    private static final int ROUNDS = 15;

    static Stream<TestStore> stores() {
        return TestStore.real().stream().filter(store -> store == TestStore.ZOOKEEPER || store == TestStore.CONSUL);
    }

    @ParameterizedTest
    @MethodSource("stores")
    void besideSpringCloud(TestStore store) {
        boolean zooKeeper = store == TestStore.ZOOKEEPER;
        String peerName = zooKeeper ? "Spring Cloud ZooKeeper" : "Spring Cloud Consul";
        String on = zooKeeper ? ", ZooKeeper" : ", Consul";
        try (Cluster cluster = store.start(1);
                Probe own = new Probe(Peers.offkvClassPath(), List.of("--offkv.url=" + cluster.url("/own")));
                Probe peer = zooKeeper
                        ? new Probe(Peers.zooKeeperClassPath(), Peers.zooKeeperArguments(cluster, "/peer"))
                        : new Probe(Peers.consulClassPath(), Peers.consulArguments(cluster))) {
            List<Probe> both = List.of(own, peer);
            both.forEach(probe -> probe.child.awaitOutput(DiscoveryProbe.READY));
            for (String work : List.of("getInstances", "choose")) {
                both.forEach(probe -> probe.ask(work, 3_000));
                for (int round = 0; round < 5; round++) {
                    both.forEach(probe -> probe.record(work, 300));
                }
                Report.cost(work + on, "ns", own.medianNanos(work), peerName, peer.medianNanos(work));
            }
            // The peer spends a change waiting for its cache, which no warming shortens.
            for (int round = 0; round < 100; round++) {
                own.ask("stop", 0);
                own.ask("start", 0);
            }
            Random random = new Random(7);
            for (int round = 0; round < ROUNDS; round++) {
                for (String work : List.of("stop", "start")) {
                    int loadMillis = random.nextInt(1_000);
                    both.forEach(probe -> probe.record(work, loadMillis));
                }
            }
            for (String work : List.of("stop", "start")) {
                Report.latency("A " + work + " seen through LoadBalancer" + on, own.of(work), peerName, peer.of(work));
            }
        }
    }

    private static final class Probe implements AutoCloseable {

        final Child child;
        private final Map<String, Samples> samples = new HashMap<>();
        private int questions;

        Probe(List<String> classPath, List<String> more) {
            List<String> arguments = new ArrayList<>(more);
            arguments.addAll(List.of(
                    "--spring.application.name=shop",
                    "--spring.cloud.loadbalancer.cache.ttl=1s",
                    "--logging.level.root=warn"));
            child = Jvm.of(DiscoveryProbe.class)
                    .classPath(classPath)
                    .optimized()
                    .start(Apps.arguments(0, arguments));
        }

        long ask(String work, int millis) {
            String answer = "answer " + ++questions + " = ";
            child.send(questions + " " + work + " " + millis);
            child.awaitOutput(answer);
            String output = child.output();
            int start = output.indexOf(answer) + answer.length();
            return Math.round(Double.parseDouble(output.substring(start, output.indexOf(';', start))));
        }

        void record(String work, int millis) {
            of(work).add(ask(work, millis));
        }

        Samples of(String work) {
            return samples.computeIfAbsent(work, first -> new Samples());
        }

        double medianNanos(String work) {
            return of(work).medianMillis() * 1e6;
        }

        @Override
        public void close() {
            child.close();
        }
    }
}
