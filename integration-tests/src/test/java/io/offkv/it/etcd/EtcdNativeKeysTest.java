package io.offkv.it.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Recorder;
import io.offkv.kv.KvClient;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keys that other programs wrote. */
class EtcdNativeKeysTest extends EtcdFixture {

    @Test
    void aKeyOfEtcdctlNeedsNoParents() {
        Recorder recorder = record("/config");
        etcd.etcdctl("put", prefix + "/config/shop/pool/size", "8");

        assertThat(kv.get("/config/shop/pool/size").text()).isEqualTo("8");
        assertThat(kv.children("/")).containsExactly("/config");
        assertThat(kv.children("/config/shop")).containsExactly("/config/shop/pool");
        assertThat(kv.exists("/config/shop")).isFalse();
        recorder.awaitState(Map.of("/config/shop/pool/size", "8"));

        kv.set("/config/shop/pool/size", "9");
        assertThat(etcd.etcdctl("get", "--print-value-only", prefix + "/config/shop/pool/size"))
                .isEqualToIgnoringNewLines("9");

        kv.erase("/config/shop");
        assertThat(etcd.etcdctl("get", "--prefix", prefix)).isEmpty();
        recorder.awaitState(Map.of());
    }

    @Test
    void aFolderTakesNewChildrenAndAValue() {
        etcd.nativePut(prefix + "/f/a", "1");

        kv.create("/f/b", "2");
        kv.set("/f/c", "3");
        assertThat(kv.eraseIfEmpty("/f")).isFalse();
        kv.create("/f", "top");

        assertThat(Recorder.texts(kv.tree("/f"))).isEqualTo(Map.of("/f", "top", "/f/a", "1", "/f/b", "2", "/f/c", "3"));
    }

    @Test
    void aLargeValueIsSetOnALeasedOrParentlessKeyToo() {
        byte[] large = new byte[100_000];
        etcd.nativePut(prefix + "/f/a", "1");
        kv.createLeased("/l", "1");

        kv.set("/f/a", large);
        kv.set("/l", large);

        assertThat(kv.get("/f/a").size()).isEqualTo(large.length);
        assertThat(kv.get("/l").size()).isEqualTo(large.length);
        assertThat(kv.get("/l").isLeased()).isTrue();
    }

    @Test
    void keysOutsideTheGrammarAreLeftOutAndErasedWithTheirParent() {
        kv.put("/d/good", "1");
        Recorder before = record("/");
        Stream.of("", "/", "//x", "/d/", "/d//x", "/d/..", "/d/./x", "/d/\0x", "/d/line\nbreak", "/d/\uD83D\uDE00")
                .forEach(foreign -> etcd.nativePut(prefix + foreign, "foreign"));
        byte[] noText = (prefix + "/d/??").getBytes(UTF_8);
        Arrays.fill(noText, noText.length - 2, noText.length, (byte) 0xff);
        etcd.nativePut(noText, "foreign");
        kv.set("/d/good", "2");

        Map<String, String> visible = Map.of("/d", "", "/d/good", "2");
        assertThat(kv.children("/")).containsExactly("/d");
        assertThat(kv.children("/d")).containsExactly("/d/good");
        assertThat(Recorder.texts(kv.tree("/"))).isEqualTo(visible);
        before.awaitState(visible);
        record("/d").awaitState(visible);

        kv.erase("/d");
        assertThat(etcd.nativeGet(prefix + "/d//x")).isEmpty();
        before.awaitState(Map.of());
        assertThat(before.errors).isEmpty();
    }

    @Test
    void theLiboffkvLayoutReadsAndWritesThatLibrarysKeysAndNoOthers() {
        etcd.nativePut(prefix + "/\0a", "top");
        etcd.nativePut(prefix + "/a/\0b", "below");
        etcd.nativePut(prefix + "/a/plain", "foreign");

        try (KvClient old = KvClient.open(etcd.url(prefix) + "?Layout= LibOffKV ")) {
            old.create("/a/b/c", "new");

            assertThat(old.children("/a")).containsExactly("/a/b");
            assertThat(Recorder.texts(old.tree("/"))).isEqualTo(Map.of("/a", "top", "/a/b", "below", "/a/b/c", "new"));
            assertThat(etcd.nativeGet(prefix + "/a/b/\0c")).contains("new");
        }
    }

    @Test
    void aClientWithoutAPrefixSeesFullPaths() {
        kv.put("/a/b", "1");
        try (KvClient whole = KvClient.open(etcd.url(""))) {
            assertThat(whole.children("/")).contains(prefix);
            assertThat(whole.get(prefix + "/a/b").text()).isEqualTo("1");
        }
    }
}
