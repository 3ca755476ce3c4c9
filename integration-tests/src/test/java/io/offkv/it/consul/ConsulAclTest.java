package io.offkv.it.consul;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import com.google.gson.Gson;
import com.google.gson.JsonParser;
import io.offkv.it.app.WholeApp;
import io.offkv.it.kit.ConsulCluster;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.store.consul.ConsulCustomizer;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class ConsulAclTest {

    private static final String ADMIN = UUID.randomUUID().toString();
    private static final String LEASES = """
            node "offkv-sessions" { policy = "write" }
            session "offkv-sessions" { policy = "write" }
            """;

    private static ConsulCluster consul;

    private final String prefix = TestStore.freshPrefix();

    @BeforeAll
    static void start() {
        consul = new ConsulCluster(
                1,
                Map.of(
                        "primary_datacenter",
                        "dc1",
                        "acl",
                        Map.of("enabled", true, "default_policy", "deny", "tokens", Map.of("master", ADMIN))));
        consul.useToken(ADMIN);
        consul.awaitReady();
        Eventually.holds(() -> assertThat(
                        consul.request("GET", "/v1/acl/policies", null, "").statusCode())
                .isEqualTo(200));
    }

    @AfterAll
    static void stop() {
        if (consul != null) {
            consul.close();
        }
    }

    private String rule(String keys, String policy) {
        return "key_prefix \"" + prefix.substring(1) + keys + "\" { policy = \"" + policy + "\" }\n";
    }

    private static String put(String path, Map<String, Object> body, String field) {
        HttpResponse<String> response = consul.request("PUT", path, null, new Gson().toJson(body));
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return JsonParser.parseString(response.body())
                .getAsJsonObject()
                .get(field)
                .getAsString();
    }

    private static String policy(String rules) {
        return put("/v1/acl/policy", Map.of("Name", UUID.randomUUID().toString(), "Rules", rules), "ID");
    }

    private static String token(String policy) {
        return put("/v1/acl/token", Map.of("Policies", List.of(Map.of("ID", policy))), "SecretID");
    }

    private KvClient as(String token) {
        return KvClient.open(consul.url(prefix) + (token == null ? "" : "?token=" + token));
    }

    @Test
    void aTokenFromAnEnvironmentVariableServesAWholeAppWithTheDocumentedRights(CapturedOutput output) {
        String token = token(policy(rule("/config/shop", "read")
                + rule("/config/application", "read")
                + rule("/services", "write")
                + rule("/leaders", "write")
                + rule("/locks", "write")
                + rule("/fleet", "write")
                + LEASES));

        new WholeApp(consul.url(prefix))
                .withSecret("OFFKV_TOKEN", token)
                .assertEveryFeatureWorks(greeting -> consul.nativePut(prefix + "/config/shop/greeting", greeting));
        assertThat(output).doesNotContain(token);
    }

    @Test
    void anAppThatMayNotReadItsConfigurationDoesNotStart(CapturedOutput output) {
        String token = token(policy(rule("/services", "write") + LEASES));

        assertThatThrownBy(new WholeApp(consul.url(prefix)).withSecret("OFFKV_TOKEN", token)::start)
                .isInstanceOf(RuntimeException.class);
        assertThat(output)
                .contains("APPLICATION FAILED TO START", "/config/", "offkv.token")
                .doesNotContain(token);
    }

    @Test
    void theDocumentedRightsSufficeForConfiguration() {
        consul.nativePut(prefix + "/config/shop/greeting", "hi");
        consul.nativePut(prefix + "/config/other/secret", "x");
        try (KvClient kv = as(token(policy(rule("/config/shop", "read") + rule("/config/application", "read"))))) {
            Recorder recorder = new Recorder();
            kv.watch(List.of("/config/application", "/config/shop", "/config/shop,prod", "/config/shop.yml"), recorder)
                    .started()
                    .join();
            consul.nativePut(prefix + "/config/shop,prod/a", "1");
            consul.nativeErase(prefix + "/config/shop");

            recorder.awaitState(Map.of("/config/shop,prod/a", "1"));
            assertThat(recorder.errors).isEmpty();
            assertThat(kv.tree("/config/application").isEmpty()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/services", "/leaders", "/locks", "/fleet"})
    void theDocumentedRightsSufficeForLeasedKeys(String top) {
        try (KvClient kv = as(token(policy(rule(top, "write") + LEASES)))) {
            Recorder recorder = new Recorder();
            kv.watch(top + "/shop", recorder).started().join();
            kv.put(top + "/shop", "");
            long version = kv.createLeased(top + "/shop/1", "x");
            recorder.awaitState(Map.of(top + "/shop", "", top + "/shop/1", "x"));

            assertThat(kv.children(top)).containsExactly(top + "/shop");
            assertThat(kv.erase(top + "/shop/1", version)).isTrue();
            assertThat(kv.eraseIfEmpty(top + "/shop")).isTrue();
            kv.createLeased(top + "/left", "x");
        }
        assertThat(consul.nativeGet(prefix + top + "/left")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRefusalIsLoudAndKeepsTheTokenSecret(boolean withToken, CapturedOutput output) {
        consul.nativePut(prefix + "/config/shop/secret", "x");
        String token = token(policy(rule("/elsewhere", "write")));
        var log = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("io.offkv");
        log.setLevel(Level.DEBUG);
        try (KvClient kv = as(withToken ? token : null)) {
            for (Runnable call : List.<Runnable>of(
                    () -> kv.get("/config/shop/secret"),
                    () -> kv.find("/config/shop/missing"),
                    () -> kv.children("/config"),
                    () -> kv.tree("/config/shop"),
                    () -> kv.tree("/config/shop/secret"),
                    () -> kv.tree("/"),
                    () -> kv.set("/config/shop/secret", "y"),
                    () -> kv.put("/config/new", "y"),
                    () -> kv.erase("/config"),
                    () -> kv.eraseIfEmpty("/config/shop/secret"),
                    kv::lease)) {
                assertThatThrownBy(call::run)
                        .isInstanceOf(PermissionDeniedException.class)
                        .satisfies(error -> log.debug("Refused", error));
            }
            assertThatThrownBy(kv.watch(List.of("/elsewhere", "/config/shop"), event -> {})
                            .started()::join)
                    .hasCauseInstanceOf(PermissionDeniedException.class);
            assertThat(output + " " + kv + kv.status()).contains("Refused").doesNotContain(token);
        } finally {
            log.setLevel(null);
        }
    }

    @Test
    void aTokenThatMayReadOnlyPartOfASubtreeIsRefusedIt() {
        consul.nativePut(prefix + "/config/shop/db/url", "x");
        consul.nativePut(prefix + "/config/shop/hidden", "x");
        try (KvClient kv = as(token(policy(rule("/config/shop/db", "read"))))) {
            assertThatThrownBy(() -> kv.tree("/config/shop"))
                    .isInstanceOf(PermissionDeniedException.class)
                    .hasMessageContaining("/config/shop/\"");
        }
    }

    @Test
    void aRightThatIsTakenAwayIsAnErrorAndNotAnErasure() {
        consul.nativePut(prefix + "/config/shop/a", "1");
        String policy = policy(rule("/config", "read"));
        try (KvClient kv = as(token(policy))) {
            Recorder recorder = new Recorder();
            kv.watch("/config/shop", recorder).started().join();

            consul.request("DELETE", "/v1/acl/policy/" + policy, null, "");

            Eventually.holds(
                    () -> assertThat(recorder.errors).hasAtLeastOneElementOfType(PermissionDeniedException.class));
            assertThat(recorder.events).hasSize(1);
        }
    }

    @Test
    void anUnknownTokenFailsAtOpen() {
        String unknown = UUID.randomUUID().toString();

        assertThatThrownBy(() -> as(unknown))
                .isInstanceOf(PermissionDeniedException.class)
                .message()
                .contains("ACL not found")
                .doesNotContain(unknown);
    }

    @Test
    void aCustomizerCanSupplyTheToken() {
        ConsulCustomizer login = request -> request.setHeader("X-Consul-Token", ADMIN);
        try (KvClient kv = KvClient.open(KvSettings.of(consul.url(prefix)).withCustomizer(login))) {
            assertThat(kv.createLeased("/l", "x")).isEqualTo(kv.get("/l").version());
        }
    }

    @ParameterizedTest
    @CsvSource({"user=app&password=s3cret,no user names", "token=s3cret%0D%0AX:y,line break", "dc=s3cret,takes none"})
    void refusesSettingsThatItCannotHonour(String options, String fault) {
        assertThatThrownBy(() -> KvClient.open(consul.url("") + "?" + options))
                .isInstanceOf(InvalidSettingsException.class)
                .message()
                .contains(fault)
                .doesNotContain("s3cret");
    }
}
