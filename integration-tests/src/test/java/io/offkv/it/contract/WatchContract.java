package io.offkv.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Recorder;
import io.offkv.kv.Change;
import io.offkv.kv.ClientClosedException;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.Txn;
import io.offkv.kv.Watch;
import io.offkv.kv.WatchEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Watches and one-shot waits. */
abstract class WatchContract extends TxnContract {

    @Test
    void aWatchGivesTheSnapshotAndThenWhatChanged() {
        kv.put("/w/a", "1");
        Recorder recorder = record("/w");
        assertThat(recorder.events)
                .singleElement()
                .satisfies(first ->
                        assertThat(first.changes()).extracting(Change::key).containsExactly("/w", "/w/a"));
        Entry before = kv.get("/w/a");

        kv.commit(Txn.begin().set("/w/a", "2").create("/w/b", "3"));
        recorder.awaitState(Map.of("/w", "", "/w/a", "2", "/w/b", "3"));
        Entry created = kv.get("/w/b");
        assertThat(recorder.events.get(1).changes())
                .containsExactly(new Change("/w/a", before, kv.get("/w/a")), new Change("/w/b", null, created));

        kv.erase("/w/b");
        recorder.awaitState(Map.of("/w", "", "/w/a", "2"));
        assertThat(recorder.events.get(2).changes()).containsExactly(new Change("/w/b", created, null));
    }

    @Test
    void aWatchFollowsAKeyThatComesAndGoesWithItsAncestors() {
        Recorder recorder = record("/a/b/w");
        for (int i = 0; i < 2; i++) {
            recorder.awaitState(Map.of());
            kv.put("/a/b/w/x", "1");
            recorder.awaitState(Map.of("/a/b/w", "", "/a/b/w/x", "1"));
            kv.erase("/a");
        }
        recorder.awaitState(Map.of());
    }

    @Test
    void aWatchSeesSameValueWritesAndIgnoresNeighbours() {
        kv.create("/w", "same");
        Recorder recorder = record("/w");

        List.of("/wx", "/w0", "/w+x/y", "/W").forEach(key -> kv.put(key, "x"));
        long version = kv.set("/w", "same");

        Eventually.holds(() -> assertThat(recorder.events).hasSize(2));
        assertThat(recorder.events.get(1).snapshot().entries().values())
                .extracting(Entry::version)
                .containsExactly(version);
    }

    @Test
    void aWatchOfTheRootSeesOnlyKeys() {
        Recorder recorder = record("/");
        KvClient owner = another();
        owner.createLeased("/l", "x");
        recorder.awaitState(Map.of("/l", "x"));

        owner.close();
        recorder.awaitState(Map.of());
    }

    @Test
    void aWatchOfSeveralSubtreesIsWholeAndNeverGoesBack() {
        List<String> keys = List.of("/config/application/k", "/config/shop,prod/k", "/config/shop/k", "/team/shared/k");
        keys.forEach(key -> kv.put(key, "0"));
        kv.put("/config/other/k", "not watched");
        Recorder recorder =
                record("/config/application", "/config/shop", "/config/shop,prod", "/team/shared", "/team/shared/k");
        KvClient writer = another();

        for (int i = 1; i <= 60; i++) {
            Txn txn = Txn.begin();
            for (String key : keys) {
                txn = txn.set(key, "" + i);
            }
            writer.commit(txn);
        }

        Map<String, String> expected = texts("/");
        expected.keySet().removeAll(List.of("/config", "/config/other", "/config/other/k", "/team"));
        recorder.awaitState(expected);
        List<Integer> seen = new ArrayList<>();
        for (WatchEvent event : List.copyOf(recorder.events)) {
            Map<String, String> state = Recorder.texts(event.snapshot());
            assertThat(keys.stream().map(state::get).distinct()).hasSize(1);
            seen.add(Integer.parseInt(state.get(keys.get(0))));
        }
        assertThat(seen).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void aWatchNeverShowsHalfAnErase() {
        for (int i = 0; i < 30; i++) {
            kv.put("/w/" + i % 3 + "/" + i, "x");
        }
        Recorder recorder = record("/w");

        kv.erase("/w");

        recorder.awaitState(Map.of());
        assertThat(recorder.events).extracting(event -> event.snapshot().size()).containsExactly(34, 0);
    }

    @Test
    void watchesOpenedAmidWritesAllReachTheLatestState() {
        kv.create("/w", "");
        List<Recorder> recorders = new CopyOnWriteArrayList<>();

        inParallel(4, number -> {
            for (int i = 0; i < 10; i++) {
                kv.set("/w/" + number + "-" + i % 4, "v" + i);
                Recorder recorder = new Recorder();
                kv.watch("/w", recorder);
                recorders.add(recorder);
            }
        });

        Map<String, String> latest = texts("/w");
        recorders.forEach(recorder -> recorder.awaitState(latest));
    }

    @Test
    void aSlowOrThrowingListenerHarmsNoOtherAndCatchesUp() {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        Recorder slow = new Recorder();
        Recorder throwing = new Recorder();
        kv.watch("/w", event -> {
            gate.join();
            slow.onChange(event);
        });
        kv.watch("/w", event -> {
            throwing.onChange(event);
            throw new IllegalStateException("thrown on purpose");
        });
        Recorder healthy = record("/w");

        for (int i = 1; i <= 3; i++) {
            kv.set("/w", "" + i);
            healthy.awaitState(Map.of("/w", "" + i));
            throwing.awaitState(Map.of("/w", "" + i));
        }
        gate.complete(null);
        slow.awaitState(Map.of("/w", "3"));
    }

    @Test
    void aClosedWatchHearsNoMoreAndLeavesOthersRunning() {
        Recorder closed = new Recorder();
        Watch watch = kv.watch("/w", closed);
        watch.started().join();
        Recorder open = record("/w");

        watch.close();
        kv.set("/w", "x");

        open.awaitState(Map.of("/w", "x"));
        assertThat(closed.events).hasSize(1);
    }

    @Test
    void waitsCompleteOnlyOnTheirOwnKindOfChange() {
        kv.create("/a", "1");
        CompletableFuture<Void> value = kv.whenChanged(kv.get("/a"));
        CompletableFuture<Void> existence = kv.whenExistenceDiffers("/a", true);
        CompletableFuture<Void> children = kv.whenChildrenDiffer("/a", kv.children("/a"));
        CompletableFuture<Void> appearance = kv.whenExistenceDiffers("/a/b", false);

        kv.create("/a/b", "x");
        children.join();
        appearance.join();
        assertThat(value).isNotDone();
        kv.set("/a", "2");
        value.join();
        assertThat(existence).isNotDone();
        kv.erase("/a");
        existence.join();
    }

    @Test
    void aWaitNoticesAChangeMadeBeforeItBegan() {
        kv.create("/a", "1");
        Entry read = kv.get("/a");
        kv.erase("/a");
        kv.create("/a", "1");

        assertThat(kv.whenChanged(read)).succeedsWithin(Duration.ofSeconds(60));
    }

    @Test
    void aWaitFailsWhenItsClientCloses() {
        CompletableFuture<Void> wait = kv.whenExistenceDiffers("/a", false);
        kv.close();

        assertThatThrownBy(wait::join).hasCauseInstanceOf(ClientClosedException.class);
    }
}
