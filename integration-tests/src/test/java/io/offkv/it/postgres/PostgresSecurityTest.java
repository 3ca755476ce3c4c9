package io.offkv.it.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import io.offkv.it.app.WholeApp;
import io.offkv.it.kit.Certificates;
import io.offkv.it.kit.Ports;
import io.offkv.it.kit.PostgresCluster;
import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TcpProxy;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvException;
import io.offkv.kv.KvSettings;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Futures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PostgresSecurityTest {

    private static final String PASSWORD = "s3cr3t/@ pä";
    private static final String IN_URL = "s3cr3t%2F%40%20p%C3%A4";

    private PostgresCluster server;
    private Certificates certificates;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        server = PostgresCluster.start(1);
        certificates = new Certificates(folder);
        Certificates.Identity identity = certificates.issue("server", "IP:127.0.0.1");
        server.administer(PostgresCluster.DATABASE, """
                create role reader login password '%1$s';
                create role writer login password '%1$s';
                create role stranger login password '%1$s';
                create role certified login in role writer;
                grant usage on schema offkv to reader, writer;
                grant select on all tables in schema offkv to reader, writer;
                grant execute on all functions in schema offkv to writer""".formatted(PASSWORD));
        server.write("data/server.crt", Files.readString(identity.certificate()));
        server.write("data/server.key", Files.readString(identity.key()));
        server.write("data/root.crt", Files.readString(certificates.authority()));
        server.write("data/postgresql.auto.conf", "ssl = on\nssl_ca_file = 'root.crt'\n");
        server.write("data/pg_hba.conf", """
                host    all postgres,app 127.0.0.1/32 trust
                hostssl all certified    127.0.0.1/32 cert
                hostssl all all          127.0.0.1/32 scram-sha-256
                """);
        server.killAll();
        server.restartAll();
    }

    @AfterAll
    void stop() {
        server.close();
    }

    @Test
    void aWriterNeedsOnlyTheFunctions() {
        try (KvClient kv = KvClient.open(settings("writer").withPassword(PASSWORD))) {
            useEveryCall(kv);
        }
    }

    @Test
    void aClientCertificateLogsIn() {
        try (KvClient kv = KvClient.open(
                settings("certified").withSslContext(certificates.context(certificates.loopback("certified"))))) {
            useEveryCall(kv);
        }
        assertThatThrownBy(() -> KvClient.open(settings("certified"))).isInstanceOf(PermissionDeniedException.class);
    }

    @Test
    void anAppLogsInByPasswordOrByTheCertificateInItsSslBundle() {
        Certificates.Identity identity = certificates.loopback("certified");
        for (String role : List.of("writer", "certified")) {
            String prefix = TestStore.freshPrefix();
            new WholeApp(server.url(prefix))
                    .withUser(role, PASSWORD)
                    .withTls(certificates, identity)
                    .assertEveryFeatureWorks(greeting -> server.nativePut(prefix + "/config/shop/greeting", greeting));
        }
    }

    private static void useEveryCall(KvClient kv) {
        for (String top : List.of("/services", "/leaders", "/locks", "/fleet")) {
            Recorder recorder = Database.record(kv, top);
            kv.put(top + "/shop", "");
            kv.createLeased(top + "/shop/1", "x");
            recorder.awaitState(Map.of(top, "", top + "/shop", "", top + "/shop/1", "x"));
            assertThat(kv.children(top + "/shop")).hasSize(1);
            kv.erase(top + "/shop/1");
            assertThat(kv.eraseIfEmpty(top + "/shop")).isTrue();
        }
    }

    @Test
    void aReaderWatchesAndReapsButCannotWrite() {
        String prefix = TestStore.freshPrefix();
        try (KvClient reader = KvClient.open(settings("reader:" + IN_URL, prefix));
                TcpProxy link = new TcpProxy(server.port());
                KvClient dying = KvClient.open(KvSettings.of(server.url(List.of(link.port()), prefix))
                        .withSessionTtl(Duration.ofSeconds(3)))) {
            Recorder recorder = Database.record(reader, "/config");
            long version = dying.put("/config", "1");
            dying.createLeased("/config/l", "x");
            recorder.awaitState(Map.of("/config", "1", "/config/l", "x"));
            link.cut();

            recorder.awaitState(Map.of("/config", "1"));
            assertThat(reader.find("/config", version)).isEqualTo(reader.find("/config"));
            assertThatThrownBy(() -> reader.set("/config", "2")).isInstanceOf(PermissionDeniedException.class);
            assertThatThrownBy(() -> reader.erase("/missing")).isInstanceOf(PermissionDeniedException.class);
            assertThatThrownBy(reader::lease).isInstanceOf(PermissionDeniedException.class);
        }
    }

    @Test
    void aRoleWithoutRightsIsRefusedAndSeesNoEmptyTree() {
        try (KvClient kv = KvClient.openLazily(settings("stranger").withPassword(PASSWORD))) {
            assertThatThrownBy(() -> kv.find("/config")).isInstanceOf(PermissionDeniedException.class);
            assertThatThrownBy(() -> kv.tree("/config")).isInstanceOf(PermissionDeniedException.class);
            assertThatThrownBy(() -> Database.record(kv, "/config"))
                    .hasCauseInstanceOf(PermissionDeniedException.class);
        }
    }

    @Test
    void anUntrustedMisnamedOrPlainServerIsRefused(@TempDir Path folder) {
        SSLContext trusting = certificates.context(null);
        Map<String, KvSettings> causes = Map.of(
                "PKIX path", KvSettings.of(server.url("")).withSslContext(new Certificates(folder).context(null)),
                "could not be verified",
                        KvSettings.of(server.url("").replace(Ports.LOOPBACK, "localhost"))
                                .withSslContext(trusting),
                "does not support SSL",
                        KvSettings.of(TestStore.POSTGRES.freshUrl()).withSslContext(trusting));

        causes.entrySet().parallelStream()
                .forEach(cause -> assertThatThrownBy(
                                () -> KvClient.open(cause.getValue().withTimeout(Duration.ofSeconds(3))))
                        .isInstanceOf(StoreUnavailableException.class)
                        .hasMessageContaining(cause.getKey()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sslmode=prefer",
                "ssl=false",
                "sslrootcert=ca.crt",
                "sslfactory=org.postgresql.ssl.NonValidatingFactory"
            })
    void noOptionWeakensAnSslContext(String option) {
        KvSettings settings = KvSettings.of(server.url("") + "?" + option).withSslContext(certificates.context(null));

        assertThatThrownBy(() -> KvClient.open(settings))
                .isInstanceOf(InvalidSettingsException.class)
                .hasMessageContaining(option.substring(0, option.indexOf('=')));
    }

    @Test
    void theDriversOwnTlsOptionsWork() {
        try (KvClient kv = KvClient.open(server.url("").replace("app@", "") + "?user=writer&password=" + IN_URL
                + "&sslmode=verify-full&sslrootcert=" + server.data().resolve("root.crt"))) {
            assertThat(kv.put("/verified", "x")).isPositive();
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void noSecretReachesAnErrorOrALog(CapturedOutput output) {
        var log = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("io.offkv");
        log.setLevel(Level.DEBUG);
        server.administer(PostgresCluster.DATABASE, "alter table offkv.entry add check (key not like '%/forbidden')");
        try (KvClient kv = KvClient.open(settings("writer:" + IN_URL));
                KvClient refused = KvClient.openLazily(settings("writer:s3cr3t-wrong"))) {
            List<Throwable> errors = Stream.<ThrowingCallable>of(
                            () -> KvClient.open(settings("writer")),
                            () -> refused.set("/a", "s3cr3t"),
                            () -> Database.record(refused, "/a"),
                            () -> kv.set("/forbidden", "s3cr3t"))
                    .map(Assertions::catchThrowable)
                    .map(Futures::unwrap)
                    .toList();

            assertThat(errors.subList(0, 3)).hasOnlyElementsOfType(PermissionDeniedException.class);
            assertThat(errors.get(3)).isExactlyInstanceOf(KvException.class).hasMessageContaining("check constraint");
            errors.forEach(error -> log.debug("{} {} failed", kv.status(), refused.status(), error));
        } finally {
            log.setLevel(null);
        }
        assertThat(output.getAll())
                .contains("password authentication failed")
                .doesNotContain("s3cr3t", HexFormat.of().formatHex("s3cr3t".getBytes(UTF_8)));
    }

    private KvSettings settings(String credentials) {
        return settings(credentials, TestStore.freshPrefix());
    }

    private KvSettings settings(String credentials, String prefix) {
        return KvSettings.of(server.url(prefix).replace("app@", credentials + "@"))
                .withTimeout(Duration.ofSeconds(30))
                .withSslContext(certificates.context(null));
    }
}
