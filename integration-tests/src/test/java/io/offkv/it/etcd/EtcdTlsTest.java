package io.offkv.it.etcd;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.it.app.WholeApp;
import io.offkv.it.kit.Certificates;
import io.offkv.it.kit.Certificates.Identity;
import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.EtcdCluster;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.StoreUnavailableException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class EtcdTlsTest {

    private static Certificates authority;
    private static Certificates stranger;
    private static SSLContext trusting;
    private static EtcdCluster oneWay;
    private static EtcdCluster mutual;
    private static EtcdCluster misnamed;

    @BeforeAll
    static void start(@TempDir Path folder) {
        authority = new Certificates(folder);
        stranger = new Certificates(folder);
        trusting = authority.context(null);
        Identity server = authority.loopback("server");
        oneWay = serving(server);
        mutual = serving(server, "--client-cert-auth", "--trusted-ca-file=" + authority.authority());
        misnamed = serving(authority.issue("other", "DNS:other.invalid"));
        Stream.of(oneWay, mutual, misnamed).forEach(etcd -> etcd.nodes().get(0).awaitOutput("serving client traffic"));
    }

    private static EtcdCluster serving(Identity identity, String... more) {
        Stream<String> tls = Stream.of(
                "--cert-file=" + identity.certificate(), "--key-file=" + identity.key(), "--enable-grpc-gateway=false");
        return new EtcdCluster(1, Stream.concat(tls, Stream.of(more)).toArray(String[]::new));
    }

    @AfterAll
    static void stop() {
        Stream.of(oneWay, mutual, misnamed).filter(Objects::nonNull).forEach(Cluster::close);
    }

    @Test
    void callsWatchesAndLeasesWorkOverTls() {
        assertWorks(oneWay, trusting);
    }

    @Test
    void andOverMutualTls() {
        assertWorks(mutual, authority.context(authority.loopback("client")));
    }

    @Test
    void anAppTakesItsCertificatesFromAnSslBundle() {
        Identity client = authority.loopback("app");
        try (KvClient operator =
                KvClient.open(KvSettings.of(mutual.url("/app")).withSslContext(authority.context(client)))) {
            new WholeApp(mutual.url("/app"))
                    .withTls(authority, client)
                    .assertEveryFeatureWorks(greeting -> operator.put("/config/shop/greeting", greeting));
        }
    }

    @Test
    void anUntrustedServerIsRefused() {
        assertRefused(oneWay, stranger.context(null), "PKIX path");
    }

    @Test
    void aCertificateForAnotherHostIsRefused() {
        assertRefused(misnamed, trusting, "No subject alternative names matching IP address 127.0.0.1");
    }

    @Test
    void aClientWithoutACertificateIsRefused() {
        assertRefused(mutual, trusting, "certificate");
    }

    @Test
    void tlsNeverFallsBackToPlainText() {
        assertRefused(TestStore.ETCD.shared(), trusting, "TLS");
    }

    @Test
    void plainTextToATlsPortHintsAtTls() {
        assertRefused(oneWay, null, "TLS");
    }

    private static void assertWorks(Cluster etcd, SSLContext tls) {
        try (KvClient kv = KvClient.open(KvSettings.of(etcd.url("/tls"))
                .withTimeout(Duration.ofMinutes(1))
                .withSslContext(tls))) {
            Recorder recorder = new Recorder();
            kv.watch("/a", recorder).started().join();
            kv.createLeased("/a", "1");
            recorder.awaitState(Map.of("/a", "1"));
        }
    }

    /** On a busy machine the first handshake can outlast a call, which then has no cause to name. */
    private static void assertRefused(Cluster etcd, SSLContext tls, String cause) {
        KvSettings settings = KvSettings.of(etcd.url("")).withTimeout(Duration.ofMillis(500));
        try (KvClient kv = KvClient.openLazily(tls == null ? settings : settings.withSslContext(tls))) {
            Eventually.holds(() -> assertThatThrownBy(kv::ping)
                    .isInstanceOf(StoreUnavailableException.class)
                    .hasMessageContaining(cause));
        }
    }
}
