package io.offkv.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.it.kit.Recorder;
import io.offkv.kv.Change;
import io.offkv.kv.Entry;
import io.offkv.kv.FutureRevisionException;
import io.offkv.kv.HistoryUnsupportedException;
import io.offkv.kv.Snapshot;
import io.offkv.kv.Txn;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Every promise of the client. A store inherits it unchanged. The last part, history, is here. */
public abstract class ClientContract extends WatchContract {

    private void ifHistoryIsKept(Runnable test) {
        if (keepsHistory()) {
            test.run();
        } else {
            assertThatThrownBy(test::run)
                    .isInstanceOf(HistoryUnsupportedException.class)
                    .hasMessageContaining("keeps no history");
        }
    }

    @Test
    void readsAKeyAsOfARevision() {
        long before = kv.create("/other", "x");
        long first = kv.create("/a", "1");
        long second = kv.set("/a", "2");
        kv.erase("/a");
        long after = kv.set("/other", "y");

        ifHistoryIsKept(() -> {
            assertThat(kv.find("/a", before)).isEmpty();
            assertThat(kv.find("/a", first).orElseThrow().text()).isEqualTo("1");
            assertThat(kv.find("/a", second).orElseThrow().createdVersion()).isEqualTo(first);
            assertThat(kv.find("/a", after)).isEmpty();
            assertThatThrownBy(() -> kv.find("/a", after + 1_000_000_000)).isInstanceOf(FutureRevisionException.class);
        });
    }

    @Test
    void readsATreeAsOfARevision() {
        kv.put("/t/a", "1");
        kv.put("/t/b/c", "2");
        Snapshot then = kv.tree("/t");
        kv.commit(Txn.begin().set("/t/a", "3").erase("/t/b").create("/t/d", "4"));

        ifHistoryIsKept(
                () -> assertThat(kv.tree("/t", then.revision()).entries()).isEqualTo(then.entries()));
    }

    @Test
    void listsAKeysVersionsSinceItsCreation() {
        kv.create("/a", "an earlier life");
        kv.erase("/a");
        List.of("1", "2", "3").forEach(value -> kv.set("/a", value));

        ifHistoryIsKept(() -> {
            assertThat(kv.history("/a", 10)).extracting(Entry::text).containsExactly("3", "2", "1");
            assertThat(kv.history("/a", 2)).extracting(Entry::text).containsExactly("3", "2");
            assertThat(kv.history("/missing", 2)).isEmpty();
        });
    }

    @Test
    void watchesFromARevisionWithEveryChangeInOrder() {
        long from = kv.put("/w/a", "0");
        kv.set("/w/a", "1");
        kv.set("/wx", "a neighbour");
        kv.commit(Txn.begin().erase("/w/a").create("/w/b", "2"));

        ifHistoryIsKept(() -> {
            Recorder recorder = new Recorder();
            kv.watchFrom("/w", from, recorder);
            IntStream.rangeClosed(3, 20).forEach(i -> kv.set("/w/b", "" + i));

            recorder.awaitState(Map.of("/w", "", "/w/b", "20"));
            assertThat(recorder.events)
                    .extracting(event ->
                            String.join("", Recorder.texts(event.snapshot()).values()))
                    .isEqualTo(IntStream.rangeClosed(0, 20)
                            .mapToObj(Integer::toString)
                            .toList());
            assertThat(recorder.events.get(2).changes()).extracting(Change::key).containsExactly("/w/a", "/w/b");
        });
    }
}
