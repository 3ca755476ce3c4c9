package io.offkv.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Report;
import io.offkv.it.kit.Samples;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.Txn;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;

/** The client beside a store's bare driver. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 15, unit = TimeUnit.MINUTES)
public abstract class ClientBench {

    private static final String PREFIX = "/bench";
    private static final byte[] SMALL = randomBytes(100);

    private final TestStore store;
    private Cluster cluster;
    KvClient kv;
    BareDriver bare;

    protected ClientBench(TestStore store) {
        this.store = store;
    }

    @BeforeAll
    void start() throws Exception {
        cluster = store.start(1);
        kv = KvClient.open(KvSettings.of(cluster.url(PREFIX)).withTimeout(Duration.ofMinutes(1)));
        Trees.fill(kv, "/lanes", 16, SMALL);
        bare = BareDriver.open(store, cluster);
        Throughput.warmUp(
                Duration.ofSeconds(3),
                Throughput.blocking(4, lane -> kv.get(key(lane))),
                Throughput.blocking(4, lane -> bare.get(path(lane))),
                Throughput.blocking(16, lane -> kv.set(key(lane), SMALL)),
                Throughput.blocking(16, lane -> bare.set(path(lane), SMALL)));
    }

    @AfterAll
    void stop() throws Exception {
        bare.close();
        kv.close();
        cluster.close();
    }

    @Test
    void getAndSet() throws Exception {
        for (byte[] value : List.of(SMALL, randomBytes(100 * 1024))) {
            for (int lanes : List.of(1, 16)) {
                IntStream.range(0, lanes).forEach(lane -> kv.set(key(lane), value));
                String shape = ", " + lanes + " at a time, " + (value.length < 1024 ? "100 B" : "100 KiB");
                compare(
                        "get, blocking" + shape,
                        Throughput.blocking(lanes, lane -> kv.get(key(lane))),
                        Throughput.blocking(lanes, lane -> bare.get(path(lane))));
                compare(
                        "get, async" + shape,
                        Throughput.async(lanes, lane -> kv.async().get(key(lane))),
                        Throughput.async(lanes, lane -> bare.getAsync(path(lane))));
                compare(
                        "set, blocking" + shape,
                        Throughput.blocking(lanes, lane -> kv.set(key(lane), value)),
                        Throughput.blocking(lanes, lane -> bare.set(path(lane), value)));
                compare(
                        "set, async" + shape,
                        Throughput.async(lanes, lane -> kv.async().set(key(lane), value)),
                        Throughput.async(lanes, lane -> bare.setAsync(path(lane), value)));
                cluster.compact();
            }
        }
    }

    @Test
    void otherCalls() throws Exception {
        int rounds = 300;
        Trees.fill(kv, "/hundred", 100, SMALL);
        Trees.fill(kv, "/doomed", 4 * rounds, SMALL);
        List<String> keys =
                IntStream.range(0, 5).mapToObj(i -> "/hundred/k" + i).toList();
        List<String> paths = keys.stream().map(PREFIX::concat).toList();
        Txn five = keys.stream().reduce(Txn.begin(), (txn, key) -> txn.set(key, SMALL), (first, second) -> second);
        AtomicInteger doomed = new AtomicInteger();

        time(
                "get and cas",
                rounds,
                () -> kv.cas(keys.get(0), SMALL, kv.get(keys.get(0)).version()).orElseThrow(),
                () -> bare.cas(paths.get(0), SMALL, bare.get(paths.get(0))));
        time("commit of 5 keys", rounds, () -> kv.commit(five), () -> bare.commit(paths, SMALL));
        time("children, 100", rounds, () -> kv.children("/hundred"), () -> bare.children(PREFIX + "/hundred"));
        time("tree, 100 keys", rounds, () -> kv.tree("/hundred"), () -> bare.tree(PREFIX + "/hundred"));
        time(
                "erase",
                rounds,
                () -> kv.erase("/doomed/k" + doomed.getAndIncrement()),
                () -> bare.erase(PREFIX + "/doomed/k" + doomed.getAndIncrement()));
    }

    @Test
    void largeTrees() throws Exception {
        for (int size : List.of(10_000, 100_000)) {
            String top = "/tree" + size;
            Trees.fill(kv, top, size, SMALL);
            time(
                    "tree, " + size + " keys",
                    3,
                    () -> assertThat(kv.tree(top).size()).isEqualTo(size + 1),
                    () -> assertThat(bare.tree(PREFIX + top)).isEqualTo(size));
        }
    }

    private void compare(String work, Throughput.Load ours, Throughput.Load theirs) throws Exception {
        Throughput.compare(store + " " + work, ours, bare.name(), theirs);
    }

    /** As many rounds again come first, to warm up. */
    private void time(String work, int rounds, Samples.Work ours, Samples.Work theirs) throws Exception {
        for (int i = 0; i < rounds; i++) {
            ours.run();
            theirs.run();
        }
        Samples ourTimes = new Samples();
        Samples theirTimes = new Samples();
        for (int i = 0; i < rounds; i++) {
            ourTimes.time(ours);
            theirTimes.time(theirs);
        }
        Report.latency(store + " " + work, ourTimes, bare.name(), theirTimes);
    }

    static String key(int lane) {
        return "/lanes/k" + lane;
    }

    static String path(int lane) {
        return PREFIX + key(lane);
    }

    static byte[] randomBytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }
}
