package io.offkv.kv;

import static io.offkv.kv.ScriptedStore.next;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.offkv.kv.spi.FeedSink;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WatchRecoveryTest {

    private static Snapshot one(long version, String value) {
        return Snapshot.of(version, List.of(new Entry("/a", value.getBytes(UTF_8), version, 1, false)));
    }

    @Test
    void followsARestoredStoreAndIgnoresTheDeadFeed() throws InterruptedException {
        ScriptedStore store = new ScriptedStore();
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        try (KvClient kv = store.client(settings -> settings)) {
            kv.watch("/a", event -> heard.add(event.changes().get(0).after().text()));
            FeedSink first = next(store.feeds);
            first.snapshot(one(9, "before"));
            assertThat(next(heard)).isEqualTo("before");

            first.failed(new StoreUnavailableException("cut"));
            FeedSink second = next(store.feeds);
            second.snapshot(one(9, "restored"));
            first.snapshot(one(10, "from the dead feed"));

            assertThat(next(heard)).isEqualTo("restored");
        }
    }

    @Test
    void aRefusedWatchSaysSoAtOnce() throws InterruptedException {
        ScriptedStore store = new ScriptedStore();
        try (KvClient kv = store.client(settings -> settings)) {
            Watch watch = kv.watch("/a", event -> {});
            next(store.feeds).failed(new PermissionDeniedException("no"));

            assertThatThrownBy(watch.started()::join).hasCauseInstanceOf(PermissionDeniedException.class);
        }
    }

    @Test
    void aStalledListenerOfHistoryStillGetsEveryChange() {
        try (KvClient kv = KvClient.open("mem://stalled-history")) {
            CompletableFuture<Void> gate = new CompletableFuture<>();
            List<String> heard = new CopyOnWriteArrayList<>();
            kv.watchFrom("/a", kv.create("/a", "0"), event -> {
                gate.join();
                heard.add(event.changes().get(0).after().text());
            });
            IntStream.rangeClosed(1, 3000).forEach(i -> kv.set("/a", "" + i));
            gate.complete(null);

            await().atMost(Duration.ofSeconds(60)).until(() -> heard.size() >= 3001);
            assertThat(heard)
                    .isEqualTo(IntStream.rangeClosed(0, 3000)
                            .mapToObj(Integer::toString)
                            .toList());
        }
    }

    @Test
    void aCompactedRevisionIsAClearError() {
        try (KvClient kv = KvClient.open("mem://compacted")) {
            long first = kv.create("/a", "0");
            IntStream.range(0, 5000).forEach(i -> kv.set("/a", "x"));

            assertThatThrownBy(() -> kv.tree("/a", first))
                    .isInstanceOf(CompactedException.class)
                    .hasMessageContaining("Revision " + first);
            assertThatThrownBy(kv.watchFrom("/a", first, event -> {}).started()::join)
                    .hasCauseInstanceOf(CompactedException.class);
            assertThat(kv.history("/a", 10_000)).hasSize(4096);
        }
    }
}
