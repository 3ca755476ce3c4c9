package io.offkv.it.consul;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.ConsulCluster;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Recorder;
import io.offkv.kv.Entry;
import io.offkv.kv.Txn;
import io.offkv.kv.Watch;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class ConsulWatchTest extends BehindALink {

    private static final byte[] LARGE = new byte[150_000];
    private static final int LARGE_IN_BASE64 = 200_000;

    /** Not the shared one, whose connections these tests would take from others. */
    private static ConsulCluster server;

    ConsulWatchTest() {
        super(server);
    }

    @BeforeAll
    static void start() {
        server = ConsulCluster.start(1);
    }

    @AfterAll
    static void stop() {
        if (server != null) {
            server.close();
        }
    }

    private static void awaitText(Recorder recorder, String key, String text) {
        Eventually.holds(() -> assertThat(recorder.events
                        .get(recorder.events.size() - 1)
                        .snapshot()
                        .find(key))
                .map(Entry::text)
                .contains(text));
    }

    @Test
    void noticesTheErasureOfATreeAboveIt() {
        direct.commit(Txn.begin().put("/a/b/kept", "1").put("/a/b/gone", "1"));
        // Its tombstone keeps the subtree's index from rising when all of /a goes.
        direct.erase("/a/b/gone");
        Recorder recorder = record("/a/b");

        consul.nativeErase(prefix + "/a");

        recorder.awaitState(Map.of());
    }

    @Test
    void downloadsALargeLayerOnceWhenItChangesAndOtherwiseNever() {
        direct.put("/config/shop/large", LARGE);
        direct.put("/config/shop-admin/large", LARGE);
        direct.put("/config/other/large", LARGE);
        Recorder recorder = record("/config/application", "/config/shop", "/config/shop,prod", "/team/shared");
        assertThat(link.bytesToClient() / LARGE_IN_BASE64).isEqualTo(1);

        direct.set("/config/shop/a", "1");
        awaitText(recorder, "/config/shop/a", "1");
        assertThat(link.bytesToClient() / LARGE_IN_BASE64).isEqualTo(2);

        direct.set("/config/other/a", "1");
        direct.put("/team/shared/a", "1");
        awaitText(recorder, "/team/shared/a", "1");
        int sent = requests.size();
        Eventually.holds(() -> assertThat(requests).hasSizeGreaterThan(sent + 6));
        assertThat(link.bytesToClient() / LARGE_IN_BASE64).isEqualTo(2);
    }

    @Test
    void isWholeAcrossLargeLayersAndAmongStrangers() {
        List<String> counters = List.of("/big/n", "/huge/n", "/small/n", "/small,prod");
        direct.put("/big/large", new byte[40_000]);
        direct.put("/huge/large", new byte[40_000]);
        direct.put("/small-stranger/x", "");
        Recorder recorder = record("/big", "/huge", "/small", "/small,prod");

        // Each transaction adds one to two of the counters, so their sum is always even.
        Random random = new Random(1);
        int[] counts = new int[counters.size()];
        for (int round = 0; round < 150; round++) {
            int first = random.nextInt(4);
            int second = (first + 1 + random.nextInt(3)) % 4;
            direct.commit(Txn.begin()
                    .put(counters.get(first), "" + ++counts[first])
                    .put(counters.get(second), "" + ++counts[second]));
        }

        IntStream.range(0, 4).forEach(i -> awaitText(recorder, counters.get(i), "" + counts[i]));
        assertThat(recorder.events.stream()
                        .map(event -> counters.stream()
                                .flatMap(key -> event.snapshot().find(key).stream())
                                .mapToInt(entry -> Integer.parseInt(entry.text()))
                                .sum()))
                .allMatch(sum -> sum % 2 == 0)
                .isSorted();
    }

    @Test
    void takesMoreSubtreesThanATransactionHasOperations() {
        Recorder recorder =
                record(IntStream.range(0, 100).mapToObj(i -> "/m/" + i + "x").toArray(String[]::new));

        direct.commit(Txn.begin().put("/m/3x", "1").put("/m/99x/a", "2").put("/m/unwatched", "3"));

        recorder.awaitState(Map.of("/m/3x", "1", "/m/99x", "", "/m/99x/a", "2"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/w/k", "/k"})
    void aThousandWatchesShareAFewConnections(String stem) {
        List<Recorder> recorders = Stream.generate(Recorder::new).limit(1000).toList();
        IntStream.range(0, 1000)
                .mapToObj(i -> kv.watch(stem + i, recorders.get(i)).started())
                .toList()
                .forEach(CompletableFuture::join);
        for (int from = 0; from < 1000; from += 20) {
            Txn txn = Txn.begin();
            for (int i = from; i < from + 20; i++) {
                txn = txn.put(stem + i, "" + i);
            }
            direct.commit(txn);
        }

        IntStream.range(0, 1000).forEach(i -> recorders.get(i).awaitState(Map.of(stem + i, "" + i)));
        direct.erase(stem + 999);
        recorders.get(999).awaitState(Map.of());
        assertThat(recorders).allSatisfy(recorder -> assertThat(recorder.errors).isEmpty());
        assertThat(link.openConnections()).isLessThan(60);
    }

    @Test
    void shortWatchesLeaveNoQueryBehindToUseUpConsulsConnections() {
        direct.put("/locks/l", "");
        for (int i = 0; i < 250; i++) {
            String key = "/locks/l/" + UUID.randomUUID();
            direct.create(key, "");
            Recorder recorder = new Recorder();
            try (Watch watch = kv.watch(key, recorder)) {
                watch.started().join();
                if (i % 10 == 0) {
                    direct.erase(key);
                    recorder.awaitState(Map.of());
                }
            }
            assertThat(recorder.errors).isEmpty();
            assertThat(link.openConnections()).isLessThan(30);
        }

        Eventually.holds(() -> assertThat(link.openConnections()).isZero());
    }
}
