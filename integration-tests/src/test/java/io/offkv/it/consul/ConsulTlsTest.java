package io.offkv.it.consul;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.it.app.WholeApp;
import io.offkv.it.kit.Certificates;
import io.offkv.it.kit.ConsulCluster;
import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvException;
import io.offkv.kv.KvSettings;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.StoreUnavailableException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConsulTlsTest {

    private static void assertRefused(KvSettings settings, Class<? extends KvException> type, String reason) {
        assertThatThrownBy(() -> KvClient.open(settings.withTimeout(Duration.ofSeconds(2))))
                .isInstanceOf(type)
                .hasMessageContaining(reason);
    }

    @Test
    void mutualTlsVerifiesBothSidesAndNeverFallsBack(@TempDir Path folder) {
        Certificates authority = new Certificates(folder);
        Certificates other = new Certificates(folder);
        Certificates.Identity server = authority.issue("server", "IP:127.0.0.1");
        SSLContext good = authority.context(authority.loopback("client"));
        try (ConsulCluster consul = new ConsulCluster(
                1,
                Map.of(
                        "verify_incoming_https", true,
                        "ca_file", authority.authority().toString(),
                        "cert_file", server.certificate().toString(),
                        "key_file", server.key().toString()))) {
            KvSettings settings = KvSettings.of(consul.url(""));
            try (KvClient kv = KvClient.open(settings.withSslContext(good).withTimeout(Duration.ofSeconds(90)))) {
                Recorder recorder = new Recorder();
                kv.watch("/a", recorder);
                kv.createLeased("/a", "x");
                recorder.awaitState(Map.of("/a", "x"));
                new WholeApp(consul.url(""))
                        .withTls(authority, authority.loopback("app"))
                        .assertEveryFeatureWorks(greeting -> kv.put("/config/shop/greeting", greeting));
            }

            SSLContext distrustful = other.context(authority.loopback("second"));
            KvSettings byOtherName =
                    KvSettings.of("consul://localhost:" + consul.ports().get(0));
            KvSettings plainServer = KvSettings.of(TestStore.CONSUL.shared().url(""));
            Stream.<Runnable>of(
                            () -> assertRefused(settings, KvException.class, "HTTPS"),
                            () -> assertRefused(
                                    settings.withSslContext(authority.context(null)),
                                    PermissionDeniedException.class,
                                    "certificate"),
                            () -> assertRefused(
                                    settings.withSslContext(distrustful), StoreUnavailableException.class, "PKIX"),
                            () -> assertRefused(
                                    byOtherName.withSslContext(good), StoreUnavailableException.class, "localhost"),
                            () -> assertRefused(
                                    plainServer.withSslContext(good), StoreUnavailableException.class, "SSL"))
                    .map(check -> CompletableFuture.runAsync(check, task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }
}
