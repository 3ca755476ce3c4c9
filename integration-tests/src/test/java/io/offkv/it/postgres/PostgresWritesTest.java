package io.offkv.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.PostgresCluster;
import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TcpProxy;
import io.offkv.kv.EntryExistsException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvException;
import io.offkv.kv.KvSettings;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.Txn;
import io.offkv.kv.TxnFailedException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresWritesTest extends DatabaseFixture {

    @Test
    void noRevisionIsMissedWhenWritersCommitAtOnce() {
        KvClient watcher = db.client();
        Recorder recorder = new Recorder();
        long start = watcher.put("/w", "");
        watcher.watchFrom("/w", start, recorder).started().join();
        List<KvClient> writers = Stream.generate(db::client).limit(4).toList();

        atOnce(
                12,
                number -> IntStream.range(0, 50)
                        .mapToLong(i -> writers.get(number % 4).set("/w/" + number, "" + i))
                        .sum());

        Eventually.holds(() -> assertThat(recorder.events).hasSize(601));
        assertThat(recorder.events)
                .extracting(event -> event.snapshot().revision())
                .isEqualTo(LongStream.rangeClosed(start, start + 600).boxed().toList());
    }

    @Test
    void waitingWritesShareACommitAndARefusalFailsOnlyItself() {
        KvClient kv = db.client(db.settings().withTimeout(Duration.ofMinutes(10)));
        long old = kv.create("/old", "x");
        Database.Sql operator = db.openTransaction();
        CompletableFuture<Long> first = kv.async().set("/first", "x");
        Eventually.holds(
                () -> assertThat(db.connections("wait_event = 'advisory'")).isEqualTo(1));

        CompletableFuture<Long> a = kv.async().create("/a", "x");
        CompletableFuture<Long> again = kv.async().create("/a", "y");
        CompletableFuture<?> half =
                kv.async().commit(Txn.begin().erase("/old").create("/half", "x").check("/missing", 0));
        CompletableFuture<OptionalLong> b = kv.async().cas("/old", "y", old);
        operator.run("commit");

        assertThatThrownBy(again::join).hasCauseInstanceOf(EntryExistsException.class);
        assertThatThrownBy(half::join).hasCauseInstanceOf(TxnFailedException.class);
        assertThat(List.of(a.join(), b.join().orElseThrow())).containsExactly(first.join() + 1, first.join() + 2);
        assertThat(kv.children("/")).containsExactly("/a", "/by-hand", "/first", "/old");
        // A transaction's id is in the rows of its lone steps, and in the head that it published.
        assertThat(db.count("offkv.entry where key = '/a' and xmin = (select xmin from offkv.head)"))
                .isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/a /b /leased", "/a /b /a", "/a /new /b"})
    void waitingSetsEachGetARevisionOfTheirOwn(String keys) {
        KvClient kv = db.client(db.settings().withTimeout(Duration.ofMinutes(10)));
        kv.commit(Txn.begin().create("/a", "").create("/b", "").createLeased("/leased", ""));
        Database.Sql operator = db.openTransaction();
        CompletableFuture<Long> first = kv.async().set("/first", "x");
        Eventually.holds(
                () -> assertThat(db.connections("wait_event = 'advisory'")).isEqualTo(1));

        List<String> order = List.of(keys.split(" "));
        List<CompletableFuture<Long>> sets = IntStream.range(0, 3)
                .mapToObj(i -> kv.async().set(order.get(i), "v" + i))
                .toList();
        operator.run("commit");

        for (int i = 0; i < 3; i++) {
            assertThat(sets.get(i).join()).isEqualTo(first.join() + 1 + i);
            assertThat(kv.find(order.get(i), sets.get(i).join()).orElseThrow().text())
                    .isEqualTo("v" + i);
        }
        assertThat(kv.tree("/").entries())
                .isEqualTo(kv.tree("/", first.join() + 3).entries());
        assertThat(kv.get("/leased").isLeased()).isTrue();
    }

    @Test
    void aWriteThatTimesOutBehindAStuckOneIsNeverSent() {
        TcpProxy link = db.link();
        KvClient kv = db.client(
                KvSettings.of(db.url(PostgresCluster.USER, link.port())).withTimeout(Duration.ofSeconds(3)));
        kv.create("/stuck", "0");
        link.blackHole();
        // The first write takes the connection, unless upkeep has. Either way a later one can only wait.
        CompletableFuture<Long> stuck = kv.async().set("/stuck", "1");
        assertThatThrownBy(stuck::join).hasCauseInstanceOf(KvException.class);

        assertThatThrownBy(() -> kv.set("/unsent", "x")).isInstanceOf(StoreUnavailableException.class);

        link.heal();
        Eventually.holds(() -> assertThat(kv.async().set("/after", "x")).succeedsWithin(Duration.ofSeconds(30)));
        assertThat(kv.exists("/unsent")).isFalse();
    }

    @Test
    void aSubtreeIsExactWhateverTheCollation() {
        KvClient kv = db.client();
        assertThat(db.sql("select '/A/b' > '/a/' and '/A/b' < '/a0'")).containsExactly("t");
        Stream.of("/a/b", "/A/b", "/a+b", "/a0", "/a%", "/á/b").forEach(key -> kv.put(key, "x"));
        long before = kv.tree("/").revision();

        assertThat(kv.tree("/a").entries()).containsOnlyKeys("/a", "/a/b");
        kv.erase("/a");

        assertThat(kv.tree("/").entries()).containsOnlyKeys("/A", "/A/b", "/a+b", "/a0", "/a%", "/á", "/á/b");
        assertThat(kv.tree("/a", before).entries()).containsOnlyKeys("/a", "/a/b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "?binaryTransfer=false&prepareThreshold=0"})
    void keysAndValuesStayTextAndReachWatchersAtAnySize(String options) {
        KvClient kv = db.client(KvSettings.of(db.url() + options));
        Recorder recorder = Database.record(kv, "/");
        String key = "/'); select 1; -- \"{a,NULL}\" \\ $1 ? $$ _%";
        String value = key + "\0" + "x".repeat((1 << 20) - key.length() - 1);

        kv.set(key, value);

        recorder.awaitState(Map.of(key, value));
        assertThat(Recorder.texts(kv.tree(key))).isEqualTo(Map.of(key, value));
    }

    @Test
    void aLaxOrStrictDatabaseDefaultChangesNothing() {
        db.sql("alter database " + db.name + " set synchronous_commit = off");
        db.sql("alter database " + db.name + " set default_transaction_isolation = serializable");
        db.client().put("/n", "0");
        db.sql("""
                create table modes (mode text);
                create function note() returns trigger language plpgsql as $$ begin
                    insert into public.modes values (current_setting('synchronous_commit')); return null; end $$;
                create constraint trigger at_commit after update on offkv.head
                    initially deferred for each row execute function note();
                create constraint trigger at_commit after insert or update on offkv.lease
                    initially deferred for each row execute function note()""");

        atOnce(4, number -> {
            KvClient kv = db.client();
            return IntStream.range(0, 10)
                    .mapToLong(i -> kv.createLeased("/n/" + number + "-" + i, "x"))
                    .sum();
        });
        db.psql("-c", "select offkv.put('/by-hand', 'x')");

        assertThat(db.count("offkv.keys where key like '/n/%'")).isEqualTo(40);
        assertThat(db.sql("select distinct mode from modes")).containsExactly("on");
    }

    @Test
    void interruptsHarmNoCall() {
        KvClient kv = db.client();
        CompletableFuture<Long> done = new CompletableFuture<>();
        Thread caller = new Thread(() -> done.completeAsync(
                () -> IntStream.range(0, 50)
                        .filter(i -> kv.set("/a", "" + i) == kv.get("/a").version())
                        .count(),
                Runnable::run));
        caller.start();

        while (!done.isDone()) {
            caller.interrupt();
            LockSupport.parkNanos(500_000);
        }

        assertThat(done.join()).isEqualTo(50);
    }
}
