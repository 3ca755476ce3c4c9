package io.offkv.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Recorder;
import io.offkv.kv.CompactedException;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.spi.Futures;
import java.util.Collections;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class PostgresHistoryTest extends DatabaseFixture {

    private final KvClient kv = db.client();

    @Test
    void onlyTheLatestRevisionsAreKept() {
        db.sql("update offkv.retention set keep_revisions = 10");
        kv.create("/still", "x");
        kv.create("/gone", "x");
        kv.erase("/gone");
        long last = Collections.max(Futures.all(IntStream.range(0, 2500)
                        .mapToObj(i -> kv.async().set("/hot", "x"))
                        .toList())
                .join());

        Eventually.holds(() -> assertThat(db.count("offkv.history")).isEqualTo(12));
        assertThat(kv.tree("/", last - 10).entries()).containsOnlyKeys("/still", "/hot");
        assertThat(kv.history("/hot", 100)).hasSize(11);
        assertThatThrownBy(() -> kv.find("/hot", last - 11)).isInstanceOf(CompactedException.class);
    }

    @Test
    void revisionsOlderThanADayGo() {
        kv.set("/a", "1");
        long old = kv.set("/a", "2");
        kv.set("/a", "3");
        kv.set("/a", "4");

        db.sql("update offkv.history set written = written - case when revision <= " + old
                + " then interval '25 hours' else interval '23 hours' end");

        Eventually.holds(
                () -> assertThat(kv.history("/a", 10)).extracting(Entry::text).containsExactly("4", "3", "2"));
    }

    @Test
    void aWatchThatFellBehindStartsAgainAndAReplayEnds() {
        long start = kv.put("/w/erased", "x");
        Recorder latest = Database.record(kv, "/w");
        Recorder replay = new Recorder();
        kv.watchFrom("/w", start, replay).started().join();

        // In one transaction, so that no watcher can read the history before it is gone.
        db.sql(
                "select offkv.erase('/w/erased'), offkv.put('/w/new', 'y'); select offkv.compact(revision) from offkv.head");

        latest.awaitState(Map.of("/w", "", "/w/new", "y"));
        Eventually.holds(() -> assertThat(replay.errors).last().isInstanceOf(CompactedException.class));
    }

    @Test
    void aReplayFromFarBackMissesNothing() {
        long start = kv.create("/a", "");
        Futures.all(IntStream.range(0, 1500)
                        .mapToObj(i -> kv.async().set("/a", "" + i))
                        .toList())
                .join();
        Recorder recorder = new Recorder();

        kv.watchFrom("/a", start, recorder);

        Eventually.holds(() -> assertThat(recorder.events).hasSize(1501));
        assertThat(recorder.events)
                .extracting(event -> event.snapshot().revision())
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void readsAsOfARevisionDoNotWalkAKeysVersions() {
        long start = kv.put("/t/a", "first");
        kv.close();
        db.sql("insert into offkv.history select '/t/a', r, 2, now(), false, 'x' from generate_series(3, 20002) r;"
                + "update offkv.head set revision = 20002");

        try (KvClient reader = db.client()) {
            assertThat(reader.tree("/t", start).find("/t/a").map(Entry::text)).contains("first");
            assertThat(reader.tree("/t", 20002).find("/t/a").map(Entry::text)).contains("x");
            assertThat(reader.find("/t/a", 10_000).map(Entry::version)).contains(10_000L);
        }

        // A session reports its counts when it ends.
        Eventually.holds(() -> assertThat(db.connections("true")).isZero());
        assertThat(
                        db.count(
                                "pg_stat_user_tables where relname = 'history' and seq_tup_read + idx_tup_fetch between 1 and 100"))
                .isEqualTo(1);
    }
}
