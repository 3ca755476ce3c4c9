package io.offkv.it.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcd.jetcd.api.AuthenticateRequest;
import io.offkv.it.app.WholeApp;
import io.offkv.it.kit.Child;
import io.offkv.it.kit.EtcdCluster;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Recorder;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.Lease;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.Txn;
import io.offkv.kv.Watch;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.bridge.SLF4JBridgeHandler;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Users and roles, on a server whose tokens expire after a second of disuse. No test may log or throw a secret. */
@ExtendWith(OutputCaptureExtension.class)
class EtcdAuthTest {

    private static final String SECRET = "s3cret";
    private static final String PASSWORD = SECRET + " /@";
    private static final LoggingSystem LOGGING = LoggingSystem.get(EtcdAuthTest.class.getClassLoader());
    private static final SLF4JBridgeHandler GRPC_LOGS = new SLF4JBridgeHandler();

    private static EtcdCluster etcd;
    private static KvClient root;

    private final Wire wire = new Wire();
    private final Recorder recorder = new Recorder();

    @BeforeAll
    static void start() {
        etcd = new EtcdCluster(1, "--bcrypt-cost=4", "--auth-token-ttl=1");
        etcd.awaitReady();
        LOGGING.setLogLevel("io.offkv", LogLevel.DEBUG);
        java.util.logging.Logger.getLogger("").addHandler(GRPC_LOGS);
        etcd.etcdctl("user", "add", "root:" + PASSWORD);
        etcd.etcdctl("user", "grant-role", "root", "root");
        // Opened first, so that every test also shows that a client follows when authentication is turned on.
        root = KvClient.open(as("root"));
        etcd.etcdctl("auth", "enable");
    }

    @AfterAll
    static void stop() {
        LOGGING.setLogLevel("io.offkv", null);
        java.util.logging.Logger.getLogger("").removeHandler(GRPC_LOGS);
        if (root != null) {
            root.close();
            etcd.close();
        }
    }

    @AfterEach
    void noSecretWasLogged(CapturedOutput output) {
        assertThat(output).doesNotContain(SECRET);
    }

    @Test
    void credentialsWorkInTheUrl() {
        String url = etcd.url("/p").replace("://", "://root:" + SECRET + "%20%2F%40@");
        try (KvClient kv = wire.open(url)) {
            kv.set("/in-url", SECRET);

            assertThat(root.get("/in-url").text()).isEqualTo(SECRET);
            assertThat(kv + " " + kv.status()).doesNotContain(SECRET);
        }
    }

    @Test
    void wrongOrMissingCredentialsFailAtOpen() {
        assertDenied(() -> KvClient.open(as("root").withPassword("wrong " + SECRET)), "user name or password");
        assertDenied(() -> KvClient.open(as("nobody")), "user name or password");
        assertDenied(() -> KvClient.open(etcd.url("/p")), "demands a user name");
    }

    @Test
    void aMissingRightIsNeverAnEmptyResult() {
        root.put("/config/hidden/a", SECRET);
        try (KvClient kv = KvClient.open(user("outsider", "read --prefix /p/elsewhere"))) {
            assertDenied(() -> kv.find("/config/hidden/a"), "right");
            assertDenied(() -> kv.find("/config/missing"), "right");
            assertDenied(() -> kv.children("/config"), "right");
            assertDenied(() -> kv.tree("/config"), "right");
            assertDenied(() -> kv.set("/elsewhere", SECRET), "right");
            assertDenied(() -> kv.erase("/config"), "right");
            assertThatThrownBy(() -> kv.watch("/config", recorder).started().join())
                    .hasCauseInstanceOf(PermissionDeniedException.class);
            assertThat(recorder.events).isEmpty();
        }
    }

    @Test
    void aRefusedWatchLeavesTheOthersOnItsStreamRunning() {
        try (KvClient kv = KvClient.open(user("partial", "read --prefix /p/partial"))) {
            kv.watch("/partial", recorder).started().join();
            Watch refused = kv.watch("/forbidden", new Recorder());
            assertThatThrownBy(() -> refused.started().join()).hasCauseInstanceOf(PermissionDeniedException.class);

            root.set("/partial", "1");

            recorder.awaitState(Map.of("/partial", "1"));
        }
    }

    @Test
    void configurationNeedsOnlyToReadItsSubtree() {
        assertFollowsLayers(user("config", "read --prefix /p/config"), "a", "c");
    }

    @Test
    void theDocumentedRightsSufficeForAWholeApp() {
        user(
                "shop",
                "read --prefix /p/app/config",
                "readwrite --prefix /p/app/services",
                "readwrite --prefix /p/app/leaders",
                "readwrite --prefix /p/app/locks",
                "readwrite --prefix /p/app/fleet");

        new WholeApp(etcd.url("/p/app"))
                .withUser("shop", PASSWORD)
                .assertEveryFeatureWorks(greeting -> root.put("/app/config/shop/greeting", greeting));
    }

    @Test
    void orJustItsOwnLayers() {
        assertFollowsLayers(
                user(
                        "layers",
                        "read /p/config/d",
                        "read --prefix /p/config/d/",
                        "read /p/config/f",
                        "read --prefix /p/config/f/"),
                "d",
                "f");
    }

    private void assertFollowsLayers(KvSettings settings, String low, String high) {
        List<String> layers = List.of("/config/" + low, "/config/" + high);
        List<String> keys = layers.stream().map(layer -> layer + "/k").toList();
        try (KvClient kv = KvClient.open(settings)) {
            kv.watch(layers, recorder).started().join();
            for (int i = 0; i <= 30; i++) {
                root.commit(Txn.begin().put(keys.get(0), "" + i).put(keys.get(1), "" + i));
            }

            recorder.awaitState(Map.of(layers.get(0), "", layers.get(1), "", keys.get(0), "30", keys.get(1), "30"));
            assertThat(recorder.events)
                    .extracting(event -> Recorder.texts(event.snapshot()))
                    .allSatisfy(texts -> assertThat(texts.get(keys.get(0))).isEqualTo(texts.get(keys.get(1))));
            assertThat(recorder.errors).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"services", "leaders", "locks", "fleet"})
    void eachOtherFeatureNeedsOnlyItsOwnSubtree(String feature) {
        String group = "/" + feature + "/shop";
        try (KvClient kv = KvClient.open(user(feature, "readwrite --prefix /p/" + feature))) {
            kv.watch(group, recorder).started().join();
            kv.put(group, "");
            kv.createLeased(group + "/1", "up");
            kv.commit(Txn.begin().put(group, "").createLeased(group + "/2", "up"));
            kv.set(group + "/1", "down");
            recorder.awaitState(Map.of(group, "", group + "/1", "down", group + "/2", "up"));
            assertThat(kv.children(group)).hasSize(2);
            kv.erase(group + "/1");
            assertThat(kv.eraseIfEmpty(group)).isFalse();
        }
        assertThat(root.children(group)).isEmpty();
    }

    @Test
    void updatingAKeyNeedsNoRightToItsParent() {
        root.put("/team/key", "1");
        try (KvClient kv = KvClient.open(user("narrow", "readwrite /p/team/key"))) {
            kv.set("/team/key", "2");
        }
        assertThat(root.get("/team/key").text()).isEqualTo("2");
    }

    @Test
    void anExpiredTokenIsReplacedUnseen() {
        try (KvClient kv = KvClient.open(as("root").withCustomizer(wire))) {
            kv.watch("/expiry", recorder).started().join();
            Eventually.holds(
                    () -> assertThat(wire.sent(AuthenticateRequest.class)).hasSizeGreaterThan(1));

            assertNewAndOldWatchWork(kv, "/expiry");
        }
    }

    @Test
    void aWatchThatIsTheFirstToMeetADeadTokenWorks() {
        try (KvClient kv = KvClient.open(user("renewed", "readwrite --prefix /p/renewed"))) {
            kv.watch("/renewed", recorder).started().join();
            // Deleting a user ends its tokens.
            administer("user", "delete", "renewed");
            administer("user", "add", "renewed:" + PASSWORD);
            administer("user", "grant-role", "renewed", "renewed");

            assertNewAndOldWatchWork(kv, "/renewed");
        }
    }

    /** A restart is an election too. */
    @Test
    void aUserWithFewRightsKeepsItsLeasedKeysThroughAnElection() {
        try (KvClient kv =
                KvClient.open(user("tenant", "readwrite --prefix /p/tenant").withSessionTtl(Duration.ofSeconds(20)))) {
            Lease lease = kv.lease();
            long created = kv.createLeased("/tenant", "1");

            etcd.killAll();
            etcd.nodes().forEach(Child::restart);
            Eventually.isRenewed(lease);
            assertThat(kv.get("/tenant").createdVersion()).isEqualTo(created);
        }
    }

    private void assertNewAndOldWatchWork(KvClient kv, String key) {
        Recorder later = new Recorder();
        kv.watch(key, later).started().join();
        kv.createLeased(key, "1");

        later.awaitState(Map.of(key, "1"));
        recorder.awaitState(Map.of(key, "1"));
        assertThat(later.errors).isEmpty();
        assertThat(recorder.errors).isEmpty();
    }

    /** Each right is the arguments of {@code etcdctl role grant-permission}. */
    private static KvSettings user(String name, String... rights) {
        administer("user", "add", name + ":" + PASSWORD);
        administer("role", "add", name);
        administer("user", "grant-role", name, name);
        Stream.of(rights).forEach(right -> administer(("role grant-permission " + name + " " + right).split(" ")));
        return as(name);
    }

    private static void administer(String... arguments) {
        etcd.etcdctl(Stream.concat(Stream.of("--user=root:" + PASSWORD), Stream.of(arguments))
                .toArray(String[]::new));
    }

    private static KvSettings as(String user) {
        return KvSettings.of(etcd.url("/p"))
                .withTimeout(Duration.ofMinutes(1))
                .withUsername(user)
                .withPassword(PASSWORD);
    }

    private static void assertDenied(Runnable call, String cause) {
        assertThatThrownBy(call::run)
                .isInstanceOf(PermissionDeniedException.class)
                .hasMessageContaining(cause)
                .hasNoCause()
                .hasMessageNotContaining(SECRET);
    }
}
