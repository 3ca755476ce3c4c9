package io.offkv.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.offkv.it.kit.Recorder;
import io.offkv.kv.Change;
import io.offkv.kv.Keys;
import io.offkv.kv.KvClient;
import io.offkv.kv.Lease;
import io.offkv.kv.Snapshot;
import io.offkv.kv.StoreUnavailableException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class PostgresOperatorTest extends DatabaseFixture {

    private final KvClient kv = db.client();

    @Test
    void psqlWritesReadsAndErases() {
        String version = db.psql("-c", "select offkv.put('/config/shop/greeting', 'hi')");
        kv.put("/config/shop/key", new byte[] {0, -1});

        assertThat(kv.get("/config/shop/greeting").version()).isEqualTo(Long.parseLong(version.strip()));
        assertThat(db.psql("-c", "select key, value from offkv.keys").lines())
                .containsExactly("/config|", "/config/shop|", "/config/shop/greeting|hi", "/config/shop/key|\\x00ff");

        db.psql("-c", "select offkv.erase('/config/shop')");
        assertThat(kv.tree("/").entries()).containsOnlyKeys("/config");
    }

    @Test
    void oneSqlTransactionIsOneChange() {
        long start = kv.put("/w/old", "x");
        Recorder recorder = new Recorder();
        kv.watchFrom("/w", start, recorder).started().join();

        db.psql(
                "-c",
                "begin",
                "-c",
                "select offkv.put('/w/never', 'x')",
                "-c",
                "rollback",
                "-c",
                "begin",
                "-c",
                "select offkv.put('/w/a', 'draft'), offkv.put('/w/brief', 'x')",
                "-c",
                "savepoint s",
                "-c",
                "select offkv.put('/w/undone', 'x')",
                "-c",
                "rollback to s",
                "-c",
                "select offkv.erase('/w/old'), offkv.erase('/w/brief'), offkv.put('/w/a', 'final')",
                "-c",
                "commit",
                "-c",
                "select offkv.put('/w/later', 'x')");

        recorder.awaitState(Map.of("/w", "", "/w/a", "final", "/w/later", "x"));
        assertThat(recorder.events)
                .extracting(event -> event.snapshot().revision())
                .containsExactly(start, start + 1, start + 2);
        assertThat(recorder.events.get(1).changes()).extracting(Change::key).containsExactly("/w/a", "/w/old");
        assertThat(Recorder.texts(kv.tree("/w", start + 1))).isEqualTo(Map.of("/w", "", "/w/a", "final"));
    }

    @Test
    void mistakesAreRefusedWithTheirCause() {
        kv.createLeased("/leased", "x");
        Snapshot before = kv.tree("/");

        Map.of(
                        "select offkv.put('config/a', 'x')", "starts with /",
                        "select offkv.put('/a', null)", "cannot be null",
                        "select offkv.put('/a', repeat('x', 1048577))", "at most 1048576",
                        "select offkv.put('/leased/a/b', 'x')", "leased key has no children",
                        "select offkv.erase('/')", "starts with /",
                        "select offkv.erase('/missing')", "/missing does not exist",
                        "update offkv.entry set value = 'y'", "Use offkv.put",
                        "truncate offkv.entry", "Use offkv.put",
                        "delete from offkv.keys", "cannot delete")
                .forEach((sql, cause) -> assertThatThrownBy(() -> db.sql(sql)).hasMessageContaining(cause));

        assertThat(kv.tree("/").entries()).isEqualTo(before.entries());
        assertThat(kv.tree("/").revision()).isEqualTo(before.revision());
    }

    @Test
    void sqlTakesExactlyTheKeysThatTheClientDoes() throws SQLException {
        List<String> pieces = List.of(
                "/",
                "/",
                "/",
                "/a",
                "a",
                ".",
                "..",
                " ",
                "é",
                "%",
                "\\",
                "\n",
                "\u001f",
                "\u007f",
                "\u009f",
                "\u00a0",
                "\ud7ff",
                "\ue000",
                "\uf8ff",
                "\uf900",
                "\uffef",
                "\ufff0",
                "\ud83d\ude00",
                "zookeeper",
                "/zookeeper",
                "/.offkv",
                ".offkv");
        Random random = new Random(1);
        try (PreparedStatement check = db.session().connection().prepareStatement("select offkv.check_key(?)")) {
            for (int i = 0; i < 1500; i++) {
                String key = (i % 10 == 0 ? "" : "/")
                        + random.ints(random.nextInt(4), 0, pieces.size())
                                .mapToObj(pieces::get)
                                .collect(Collectors.joining());
                check.setString(1, key);
                boolean taken = catchThrowable(check::execute) == null;
                assertThat(taken).as(key).isEqualTo(Keys.isValid(key) && !key.equals(Keys.ROOT));
            }
        }
    }

    @Test
    void aTransactionOnAnOldSnapshotCannotReuseARevision() {
        Database.Sql operator = db.session();
        operator.run("begin isolation level repeatable read");
        operator.run("select * from offkv.keys");
        kv.put("/a", "x");

        assertThatThrownBy(() -> operator.run("select offkv.put('/b', 'y')"))
                .hasMessageContaining("could not serialize");
    }

    @Test
    void anOpenTransactionStopsWritesButNotReadsOrLeases() {
        KvClient hasty =
                db.client(db.settings().withTimeout(Duration.ofSeconds(5)).withSessionTtl(Duration.ofSeconds(3)));
        hasty.createLeased("/held", "x");
        Lease lease = hasty.lease();
        Database.Sql operator = db.openTransaction();

        atOnce(
                3,
                number -> assertThatThrownBy(() -> hasty.set("/blocked" + number, "x"))
                        .isInstanceOf(StoreUnavailableException.class)
                        .hasMessageContaining("left open"));

        assertThat(lease.isValid()).isTrue();
        assertThat(hasty.children("/")).containsExactly("/held");
        assertThat(operator.run("show idle_in_transaction_session_timeout")).containsExactly("1min");
        operator.run("commit");
        hasty.set("/after", "x");
        assertThat(hasty.children("/")).containsExactly("/after", "/by-hand", "/held");
    }

    @Test
    void theClientDoesNotJoinATransactionOnItsThread() {
        Database.Sql app = db.session();
        app.run("begin");
        app.run("create table orders (id integer)");

        kv.createLeased("/lock", "x");

        assertThat(db.sql("select key from offkv.keys")).containsExactly("/lock");
        app.run("rollback");
        assertThat(kv.exists("/lock")).isTrue();
    }
}
