package io.offkv.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.it.kit.Child;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Jvm;
import io.offkv.it.kit.Ports;
import io.offkv.it.kit.PostgresCluster;
import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TcpProxy;
import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.Lease;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.store.postgres.PostgresCustomizer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.postgresql.ssl.WrappedFactory;

@Execution(ExecutionMode.CONCURRENT)
class PostgresConnectionsTest extends DatabaseFixture {

    @Test
    void connectionsAreFewAndEndWithTheirThreadsOnClose() throws Exception {
        ThreadGroup group = new ThreadGroup("one client");
        CompletableFuture<KvClient> opened = CompletableFuture.supplyAsync(
                () -> {
                    KvClient kv = db.client();
                    kv.createLeased("/l", "x");
                    IntStream.range(0, 50).forEach(i -> Database.record(kv, "/w" + i));
                    atOnce(
                            32,
                            number -> IntStream.range(0, 10)
                                    .mapToLong(i -> kv.set("/w" + number, "x")
                                            + kv.get("/l").version())
                                    .sum());
                    return kv;
                },
                task -> new Thread(group, task).start());
        KvClient kv = opened.get();

        assertThat(db.connections("true")).isBetween(3L, 10L);
        assertThat(storeThreads(group)).isNotEmpty().allMatch(Thread::isDaemon);
        kv.close();
        Eventually.holds(() -> assertThat(db.connections("true")).isZero());
        Eventually.holds(() -> assertThat(storeThreads(group)).isEmpty());
    }

    private static List<Thread> storeThreads(ThreadGroup group) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> group.equals(thread.getThreadGroup())
                        && thread.getName().startsWith("offkv-postgres"))
                .toList();
    }

    @Test
    void aPastedJdbcUrlWorksAndItsOptionsReachTheDriver() {
        KvClient kv = db.client(
                KvSettings.of(
                        "jdbc:postgresql://" + Ports.LOOPBACK + ":" + db.server.port() + "/" + db.name
                                + "?user=app&applicationname=my%20shop&currentSchema=other&targetServerType=primary&prefix=/team/a"));

        kv.create("/k", "x");

        assertThat(db.sql("select key from offkv.keys")).containsExactly("/team", "/team/a", "/team/a/k");
        assertThat(db.count("pg_stat_activity where datname = current_database() and application_name = 'my shop'"))
                .isPositive();
    }

    @Test
    void whatCannotBeHonouredIsRefusedByName() {
        Map.of(
                        db.url() + "?prefx=/p",
                        "prefx",
                        db.url() + "/prefix",
                        "?prefix=",
                        db.url().replace(db.name, ""),
                        "database",
                        db.url() + "x",
                        "does not exist",
                        db.url() + "?token=t",
                        "no token",
                        db.url() + "?sslmode=verify",
                        "verify-full",
                        db.url() + "?targetServerType=secondary",
                        "primary",
                        db.url() + "?preferQueryMode=simple",
                        "preferQueryMode")
                .forEach((url, cause) -> assertThatThrownBy(() -> KvClient.open(url))
                        .isInstanceOf(InvalidSettingsException.class)
                        .hasMessageContaining(cause));
    }

    @Test
    void aCustomizerHasTheLastWordOnEachConnection() {
        AtomicInteger calls = new AtomicInteger();
        PostgresCustomizer customizer =
                properties -> properties.setProperty("ApplicationName", "custom " + calls.incrementAndGet());

        db.client(db.settings().withCustomizer(customizer)).lease();

        assertThat(db.sql("select application_name from pg_stat_activity where datname = current_database()"))
                .contains("custom 1", "custom 2");
    }

    @Test
    void aSocketFactoryOfTheUsersOwnWorksAndKeepsDeadlines() {
        TcpProxy link = db.link();
        KvClient kv = db.client(KvSettings.of(db.url(PostgresCluster.USER, link.port()) + "?socketFactory="
                        + OwnSockets.class.getName() + "&itsOption=1")
                .withTimeout(Duration.ofSeconds(4)));
        kv.set("/a", "x");

        link.blackHole();

        assertThatThrownBy(() -> kv.get("/a")).isInstanceOf(StoreUnavailableException.class);
    }

    public static final class OwnSockets extends WrappedFactory {

        public OwnSockets(Properties properties) {
            assertThat(properties).containsEntry("itsOption", "1");
        }

        @Override
        public Socket createSocket() {
            return new Socket();
        }
    }

    @Test
    void aWriteIsNotSentOnAConnectionThatTheServerHasClosed() {
        KvClient kv = db.client();
        kv.set("/a", "1");

        db.sql(
                "select pg_terminate_backend(pid, 30000) from pg_stat_activity where datname = current_database() and application_name = 'offkv'");

        assertThat(kv.set("/a", "2")).isEqualTo(kv.get("/a").version());
    }

    @Test
    void aSilentFirstAddressIsPassedOver() {
        TcpProxy silent = db.link();
        silent.blackHole();

        KvClient kv = db.client(KvSettings.of(db.url().replace("@", "@" + Ports.LOOPBACK + ":" + silent.port() + ",")));

        assertThat(kv.set("/a", "x")).isPositive();
    }

    @Test
    void aLeaseAndAWatchSurviveTheirAddressFallingSilent() {
        TcpProxy first = db.link();
        KvClient kv = db.client(KvSettings.of(db.url().replace("@", "@" + Ports.LOOPBACK + ":" + first.port() + ","))
                .withSessionTtl(Duration.ofSeconds(8)));
        kv.createLeased("/l", "x");
        Lease lease = kv.lease();
        Recorder recorder = Database.record(kv, "/w");

        first.blackHole();
        String expiry = db.sql("select expires from offkv.lease").get(0);
        db.sql("select offkv.put('/w', 'x')");

        recorder.awaitState(Map.of("/w", "x"));
        Eventually.holds(() -> assertThat(db.count("offkv.keys where expires > '" + expiry + "'::timestamptz + '3 s'"))
                .isEqualTo(1));
        assertThat(lease.isValid()).isTrue();
    }

    @Test
    void aHostNameIsLookedUpAgain(@TempDir Path folder) throws IOException {
        Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.2 db.test\n");
        Child client = null;
        try (ServerSocket oldHome = new ServerSocket(db.server.port(), 1, InetAddress.getByName("127.0.0.2"))) {
            oldHome.setSoTimeout(60_000);
            client = db.closeLater(Jvm.of(Writer.class)
                    .option("-Djdk.net.hosts.file=" + hosts)
                    .option("-Dsun.net.inetaddr.ttl=0")
                    .start(db.url().replace(Ports.LOOPBACK, "db.test")));
            try (Socket ignored = oldHome.accept()) {
                Files.writeString(hosts, Ports.LOOPBACK + " db.test\n");
            }
            assertThat(client.awaitExit(Duration.ofMinutes(1))).isZero();
        }

        assertThat(db.sql("select key from offkv.keys")).containsExactly("/found");
    }

    static final class Writer {

        private Writer() {}

        public static void main(String[] args) {
            try (KvClient kv = KvClient.open(KvSettings.of(args[0]).withTimeout(Duration.ofMinutes(1)))) {
                kv.set("/found", "x");
            }
        }
    }
}
