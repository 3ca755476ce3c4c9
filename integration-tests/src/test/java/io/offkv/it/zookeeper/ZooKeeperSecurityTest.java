package io.offkv.it.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.it.app.WholeApp;
import io.offkv.it.kit.Certificates;
import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Ports;
import io.offkv.it.kit.TestStore;
import io.offkv.it.kit.ZooKeeperCluster;
import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.store.zookeeper.CuratorCustomizer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class ZooKeeperSecurityTest {

    private static final String PASSWORD = "correct-horse";

    private final ZooKeeperCluster open = (ZooKeeperCluster) TestStore.ZOOKEEPER.shared();
    private final String prefix = TestStore.freshPrefix();

    private KvClient as(String credentials) {
        return KvClient.open(open.url(prefix).replace("://", "://" + credentials + "@"));
    }

    @Test
    void nodesMadeWithCredentialsAreClosedToOthersAndARefusalIsLoud(CapturedOutput output) {
        try (KvClient owner = as("app:" + PASSWORD);
                KvClient stranger = as("app:wrong-" + PASSWORD)) {
            owner.put("/config/shop/secret", "x");
            owner.createLeased("/leased", "x");

            for (String path : List.of("", "/config", "/config/shop/secret", "/leased", "/.offkv/0")) {
                assertThatThrownBy(() -> open.withPlainClient(zk -> zk.getData(prefix + path, false, null)))
                        .hasCauseInstanceOf(KeeperException.NoAuthException.class);
            }
            for (Runnable call : List.<Runnable>of(
                    () -> stranger.get("/config/shop/secret"),
                    () -> stranger.children("/config"),
                    () -> stranger.tree("/config/shop"),
                    () -> stranger.set("/config/shop/secret", "y"),
                    () -> stranger.put("/config/new", "y"),
                    () -> stranger.erase("/config"))) {
                assertThatThrownBy(call::run)
                        .isInstanceOf(PermissionDeniedException.class)
                        .message()
                        .doesNotContain(PASSWORD);
            }
            assertThatThrownBy(stranger.watch("/config/shop", event -> {}).started()::join)
                    .hasCauseInstanceOf(PermissionDeniedException.class);
            assertThat(output + " " + owner + owner.status()).doesNotContain(PASSWORD);
        }
    }

    @Test
    void theDocumentedRightsSuffice() throws Exception {
        Id app = new Id("digest", DigestAuthenticationProvider.generateDigest("app:" + PASSWORD));
        String operatorDigest = DigestAuthenticationProvider.generateDigest("operator:other");
        int work = ZooDefs.Perms.READ | ZooDefs.Perms.CREATE | ZooDefs.Perms.DELETE;
        open.nativePut(prefix + "/config/shop/greeting", "hi");
        open.withPlainClient(zk -> {
            for (String path : List.of("/services", "/leaders", "/locks", "/fleet")) {
                zk.create(prefix + path, null, acl(work, app), CreateMode.PERSISTENT);
            }
            zk.create(
                    prefix + "/.offkv",
                    null,
                    acl(ZooDefs.Perms.READ | ZooDefs.Perms.CREATE, app),
                    CreateMode.PERSISTENT);
            for (String path : List.of("/config/shop/greeting", "/config/shop", "/config", "")) {
                ACL operator = new ACL(ZooDefs.Perms.ALL, new Id("digest", operatorDigest));
                zk.setACL(prefix + path, Arrays.asList(new ACL(ZooDefs.Perms.READ, app), operator), -1);
            }
            return null;
        });

        try (KvClient operator = as("operator:other")) {
            new WholeApp(open.url(prefix))
                    .withUser("app", PASSWORD)
                    .assertEveryFeatureWorks(greeting -> operator.set("/config/shop/greeting", greeting));
        }
    }

    private static List<ACL> acl(int permissions, Id id) {
        return Arrays.asList(new ACL(permissions, id));
    }

    @Test
    void aCustomizerReachesEverySession() {
        CuratorCustomizer login =
                (builder, config) -> builder.authorization("digest", ("app:" + PASSWORD).getBytes(UTF_8));
        try (KvClient owner = as("app:" + PASSWORD);
                KvClient customized =
                        KvClient.open(KvSettings.of(open.url(prefix)).withCustomizer(login))) {
            owner.create("/closed", "x");

            assertThat(customized.createLeased("/closed/l", "y"))
                    .isEqualTo(customized.get("/closed/l").version());
        }
    }

    @Test
    void refusesCredentialsThatItCannotUse() {
        assertThatThrownBy(() -> KvClient.open(open.url("") + "?token=" + PASSWORD))
                .isInstanceOf(InvalidSettingsException.class)
                .hasMessageContaining("not a token");
        assertThatThrownBy(() -> as("app"))
                .isInstanceOf(InvalidSettingsException.class)
                .hasMessageContaining("password");
    }

    @Test
    void mutualTlsVerifiesBothSidesAndNeverFallsBack(@TempDir Path folder) throws IOException {
        Certificates authority = new Certificates(folder);
        Certificates other = new Certificates(folder);
        int port = Ports.free();
        try (Cluster cluster = ZooKeeperCluster.withTls(port, authority, authority.issue("server", "IP:127.0.0.1"))) {
            String url = cluster.url(List.of(port), "");
            SSLContext good = authority.context(authority.loopback("client"));
            try (KvClient kv =
                    KvClient.open(KvSettings.of(url).withSslContext(good).withTimeout(Duration.ofSeconds(90)))) {
                new WholeApp(url)
                        .withTls(authority, authority.loopback("app"))
                        .assertEveryFeatureWorks(greeting -> kv.put("/config/shop/greeting", greeting));
            }

            Stream.of(
                            KvSettings.of(url),
                            KvSettings.of(url).withSslContext(authority.context(null)),
                            KvSettings.of(url).withSslContext(authority.context(other.loopback("client"))),
                            KvSettings.of(url).withSslContext(other.context(authority.loopback("second"))),
                            KvSettings.of("zk://localhost:" + port).withSslContext(good),
                            KvSettings.of(cluster.url("")).withSslContext(good))
                    .map(settings -> CompletableFuture.runAsync(
                            () -> KvClient.open(settings.withTimeout(Duration.ofSeconds(2)))
                                    .close(),
                            task -> new Thread(task).start()))
                    .toList()
                    .forEach(opening ->
                            assertThatThrownBy(opening::join).hasCauseInstanceOf(StoreUnavailableException.class));
        }
    }
}
