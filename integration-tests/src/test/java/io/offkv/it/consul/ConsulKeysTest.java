package io.offkv.it.consul;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.offkv.it.kit.ConsulCluster;
import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.Txn;
import io.offkv.kv.TxnFailedException;
import io.offkv.kv.spi.Limits;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConsulKeysTest extends BehindALink {

    ConsulKeysTest() {
        super((ConsulCluster) TestStore.CONSUL.shared());
    }

    @Test
    void whatIsSpecialInAUrlIsOrdinaryInAKey() {
        List<String> keys = List.of("/a?b", "/a#b", "/a%41", "/a b", "/a+b", "/a\"b\\", "/a;b=c&d", "/é");
        keys.forEach(key -> kv.create(key, key));

        assertThat(kv.children("/")).containsExactlyInAnyOrderElementsOf(keys);
        for (String key : keys) {
            assertThat(kv.get(key).text()).isEqualTo(key);
            assertThat(consul.nativeGet(prefix + key)).contains(key);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"\u00a0", "\u00ad", "\u200b", "\u2028", "\u3000", "\ufeff", "\u0378"})
    void aKeyMayHoldACharacterThatConsulRefusesInAUrl(String invisible) {
        String key = "/top/a" + invisible + "b";
        Recorder recorder = record(key);
        kv.put(key + "/c/d", "x");
        kv.put("/top/a", "a neighbour");

        assertThat(kv.get(key + "/c/d").text()).isEqualTo("x");
        assertThat(kv.find(key + "/missing")).isEmpty();
        assertThat(kv.children(key)).containsExactly(key + "/c");
        recorder.awaitState(Map.of(key, "", key + "/c", "", key + "/c/d", "x"));
        assertThat(kv.eraseIfEmpty(key + "/c/d")).isTrue();
        kv.erase(key);
        recorder.awaitState(Map.of());
    }

    @Test
    void theCommandLineSharesKeysWithTheClient() {
        String path = prefix.substring(1) + "/config/shop/greeting";
        consul.command("kv", "put", path, "hello");
        assertThat(kv.cas(
                        "/config/shop/greeting",
                        "hi",
                        kv.get("/config/shop/greeting").version()))
                .isPresent();

        assertThat(consul.command("kv", "get", path)).isEqualTo("hi\n");
        assertThat(kv.exists("/config/shop")).isFalse();
        assertThat(kv.children("/")).containsExactly("/config");
    }

    @Test
    void aFolderKeyIsAFolder() {
        consul.nativePut(prefix + "/app/", "");
        consul.nativePut(prefix + "/app/db/", "");
        consul.nativePut(prefix + "/app/empty", "");
        Recorder recorder = record("/app");

        assertThat(Recorder.texts(kv.tree("/app"))).isEqualTo(Map.of("/app/empty", ""));
        assertThat(kv.children("/app")).containsExactly("/app/db", "/app/empty");
        assertThat(kv.children("/app/db")).isEmpty();
        kv.create("/app/db/url", "x");
        recorder.awaitState(Map.of("/app/empty", "", "/app/db/url", "x"));
        kv.erase("/app/db");
        assertThat(consul.nativeGet(prefix + "/app/db/")).isEmpty();
    }

    @Test
    void keysOutsideTheGrammarBreakNothingAndAreErasedWithTheirParent() {
        kv.put("/app/good", "1");
        Recorder recorder = record("/app");
        String foreign = Stream.of("/app//double", "/app/../up", "/app/line\\nbreak", "/app/\\ud83d\\ude00")
                .map(key -> "{\"KV\":{\"Verb\":\"set\",\"Key\":\"" + prefix.substring(1) + key + "\"}}")
                .collect(Collectors.joining(",", "[", "]"));
        assertThat(consul.request("PUT", "/v1/txn", null, foreign).statusCode()).isEqualTo(200);
        kv.set("/app/good", "2");

        recorder.awaitState(Map.of("/app", "", "/app/good", "2"));
        assertThat(kv.children("/app")).containsExactly("/app/good");
        assertThat(kv.tree("/app").size()).isEqualTo(2);
        kv.erase("/app");
        assertThat(consul.request("GET", "/v1/kv" + prefix, "keys", "").statusCode())
                .isEqualTo(404);
    }

    @Test
    void aWriteOfTheSameValueHasTheVersionThatItReports() {
        long first = kv.set("/a", "same");
        long second = kv.set("/a", "same");

        assertThat(kv.get("/a").version()).isEqualTo(second).isGreaterThan(first);
    }

    @Test
    void theUsualCallsTakeOneRequestEach() {
        long version = kv.put("/p/a", "1");
        kv.lease();
        List<Runnable> calls = List.of(
                () -> kv.get("/p/a"),
                () -> kv.find("/p/missing"),
                () -> kv.cas("/p/a", "2", version),
                () -> kv.set("/p/a", "3"),
                () -> kv.set("/p/new", "1"),
                () -> kv.put("/p/newer", "1"),
                () -> kv.create("/p/b", "1"),
                () -> kv.createLeased("/p/leased", "1"),
                () -> kv.set("/p/leased", "2"),
                () -> kv.commit(Txn.begin().set("/p/a", "4").erase("/p/b").create("/p/c", "1")),
                () -> kv.erase("/p/leased"));
        for (Runnable call : calls) {
            requests.clear();
            call.run();
            assertThat(requests)
                    .filteredOn(uri -> uri.matches("/v1/(kv|txn).*"))
                    .hasSize(1);
        }
    }

    @Test
    void aTreeIsReadWithoutItsLargeNeighbour() {
        consul.nativePut(prefix + "/a/x", "1");
        direct.put("/ab/large", new byte[200_000]);

        assertThat(Recorder.texts(kv.tree("/a"))).isEqualTo(Map.of("/a/x", "1"));
        direct.create("/a", "top");
        assertThat(kv.tree("/a").size()).isEqualTo(2);
        assertThat(link.bytesToClient()).isLessThan(50_000);
    }

    @Test
    void putsMayNeedMoreParentsThanATransactionHasOperations() {
        Txn txn = Txn.begin();
        for (int i = 0; i < 19; i++) {
            txn = txn.put("/t" + i + "/d".repeat(i == 0 ? 100 : 5), "x");
        }
        Txn doomed = txn.check("/missing", 0);

        assertThatExceptionOfType(TxnFailedException.class)
                .isThrownBy(() -> kv.commit(doomed))
                .satisfies(error -> assertThat(error.failedIndex()).isEqualTo(19));
        assertThat(kv.children("/")).isEmpty();
        assertThat(kv.commit(txn)).hasSize(19);
        assertThat(kv.tree("/").size()).isEqualTo(101 + 18 * 6);
    }

    @Test
    void theCostliestTransactionWithinThePortableLimitsFits() {
        String parent = "/" + "\"".repeat(1000);
        Txn txn = Txn.begin();
        for (int i = 10; i < 30; i++) {
            kv.create(parent + i, "");
            String key = parent + i + "/l";
            txn = txn.createLeased(key, new byte[Limits.PORTABLE.txnBytes() / 20 - key.length()]);
        }

        assertThat(kv.commit(txn)).hasSize(20);
    }
}
