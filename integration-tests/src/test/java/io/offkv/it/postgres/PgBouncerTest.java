package io.offkv.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.it.kit.Child;
import io.offkv.it.kit.Ports;
import io.offkv.it.kit.Programs;
import io.offkv.it.kit.Recorder;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.PermissionDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In transaction mode, with fewer server connections than clients. */
class PgBouncerTest extends DatabaseFixture {

    private final int port = Ports.free();

    @BeforeEach
    void startPgBouncer() {
        Path program = Programs.onPath("pgbouncer")
                .or(() -> Optional.of(Path.of("/usr/sbin/pgbouncer")).filter(Files::isExecutable))
                .orElseGet(() -> Programs.unavailable("pgbouncer", "Install your system's package of it."));
        Path settings = db.server.write(db.name + ".ini", """
                [databases]
                * = host=127.0.0.1 port=%d
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                pool_mode = transaction
                default_pool_size = 3
                server_round_robin = 1
                auth_type = scram-sha-256
                auth_file = %s
                """.formatted(
                        db.server.port(), port, db.server.write(db.name + ".users", "\"app\" \"right\"\n")));
        db.closeLater(Child.start("pgbouncer", db.server.unprivileged(program, settings.toString())))
                .awaitOutput("process up");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "?listen=true"})
    void everythingWorksThoughListenHearsNothing(String options) {
        List<KvClient> clients = atOnce(
                4,
                number -> db.client(
                        KvSettings.of(db.url("app:right", port) + options).withTimeout(Duration.ofSeconds(30))));
        KvClient watcher = clients.get(0);
        long start = watcher.put("/n", "0");
        Recorder replay = new Recorder();
        watcher.watchFrom("/n", start, replay).started().join();
        Recorder leased = Database.record(watcher, "/l");
        clients.get(1).createLeased("/l", "x");

        atOnce(4, number -> {
            KvClient kv = clients.get(number);
            for (int won = 0; won < 10; ) {
                Entry read = kv.get("/n");
                won += kv.cas("/n", "" + (Integer.parseInt(read.text()) + 1), read.version())
                                .isPresent()
                        ? 1
                        : 0;
            }
            return kv;
        });

        replay.awaitState(Map.of("/n", "40"));
        assertThat(replay.events).hasSize(41);
        assertThat(watcher.tree("/n", start).find("/n").map(Entry::text)).contains("0");
        leased.awaitState(Map.of("/l", "x"));
        clients.get(1).close();
        leased.awaitState(Map.of());
    }

    @Test
    void nothingIsLeftOnTheSessionsThatOtherAppsShare() {
        KvClient kv = db.client(KvSettings.of(db.url("app:right", port)));
        Recorder recorder = Database.record(kv, "/a");
        kv.set("/a", "x");
        recorder.awaitState(Map.of("/a", "x"));
        kv.close();

        for (int i = 0; i < 3; i++) {
            assertThat(db.server.run("psql", "-XAt", "-d", db.url("app:right", port), "-c", """
                    select current_setting('enable_seqscan'), current_setting('lock_timeout'),
                        (select count(*) from pg_listening_channels()), (select count(*) from pg_prepared_statements)"""))
                    .isEqualToIgnoringNewLines("on|0|0|0");
        }
    }

    @Test
    void aWrongPasswordIsARefusal() {
        assertThatThrownBy(() -> KvClient.open(db.url("app:wrong", port)))
                .isInstanceOf(PermissionDeniedException.class);
    }
}
