package io.offkv.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.kv.AsyncKvClient;
import io.offkv.kv.ClientClosedException;
import io.offkv.kv.Entry;
import io.offkv.kv.EntryExistsException;
import io.offkv.kv.InvalidKeyException;
import io.offkv.kv.KvClient;
import io.offkv.kv.LimitExceededException;
import io.offkv.kv.NoEntryException;
import io.offkv.kv.Txn;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Calls on single keys. */
abstract class KeysContract extends ContractFixture {

    @Test
    void createsAndReads() {
        long version = kv.create("/a", "héllo");

        Entry entry = kv.get("/a");
        assertThat(entry.key()).isEqualTo("/a");
        assertThat(entry.text()).isEqualTo("héllo");
        assertThat(entry.version()).isPositive().isEqualTo(version).isEqualTo(entry.createdVersion());
        assertThat(entry.isLeased()).isFalse();
        assertThat(kv.find("/a")).contains(entry);
        assertThat(kv.exists("/a")).isTrue();
    }

    @Test
    void reportsMissingKeys() {
        kv.create("/ab", "a neighbour");

        assertThat(kv.find("/a")).isEmpty();
        assertThat(kv.exists("/a")).isFalse();
        assertThat(kv.tree("/a").isEmpty()).isTrue();
        assertThatThrownBy(() -> kv.get("/a"))
                .isInstanceOf(NoEntryException.class)
                .hasMessageContaining("/a");
        assertThatThrownBy(() -> kv.children("/a")).isInstanceOf(NoEntryException.class);
        assertThatThrownBy(() -> kv.erase("/a")).isInstanceOf(NoEntryException.class);
        assertThatThrownBy(() -> kv.erase("/a", 7)).isInstanceOf(NoEntryException.class);
        assertThatThrownBy(() -> kv.cas("/a", "x", 7)).isInstanceOf(NoEntryException.class);
    }

    @Test
    void createRefusesAnExistingKeyOrAMissingParent() {
        kv.create("/a", "first");

        assertThatThrownBy(() -> kv.create("/a", "second")).isInstanceOf(EntryExistsException.class);
        assertThatThrownBy(() -> kv.create("/b/c", "x")).isInstanceOf(NoEntryException.class);
        assertThat(texts("/")).isEqualTo(Map.of("/a", "first"));
    }

    @Test
    void setCreatesAKeyButNotItsParents() {
        long first = kv.set("/a", "1");
        long second = kv.set("/a", "2");
        kv.set("/a/b", "3");

        assertThat(kv.get("/a").version()).isEqualTo(second).isGreaterThan(first);
        assertThat(kv.get("/a").createdVersion()).isEqualTo(first);
        assertThatThrownBy(() -> kv.set("/x/y", "4")).isInstanceOf(NoEntryException.class);
        assertThat(texts("/")).isEqualTo(Map.of("/a", "2", "/a/b", "3"));
    }

    @Test
    void putCreatesParentsAndLeavesExistingOnesAlone() {
        long parent = kv.create("/a", "kept");
        long version = kv.put("/a/b/c/d", "x");

        assertThat(kv.get("/a/b/c/d").version()).isEqualTo(version);
        assertThat(kv.put("/a/b/c/d", "y")).isGreaterThan(version);
        assertThat(texts("/")).isEqualTo(Map.of("/a", "kept", "/a/b", "", "/a/b/c", "", "/a/b/c/d", "y"));
        assertThat(kv.get("/a").version()).isEqualTo(parent);
    }

    @Test
    void racingPutsShareTheirNewParents() {
        inParallel(8, number -> kv.put("/a/b/" + number, "x"));

        assertThat(kv.children("/a/b")).hasSize(8);
    }

    @Test
    void casWinsOnlyWithThePresentVersion() {
        long first = kv.cas("/a", "1", 0).orElseThrow();
        assertThat(kv.cas("/a", "lost", 0)).isEmpty();
        long second = kv.cas("/a", "2", first).orElseThrow();

        assertThat(kv.cas("/a", "lost", first)).isEmpty();
        assertThat(kv.get("/a").text()).isEqualTo("2");
        assertThat(kv.get("/a").version()).isEqualTo(second);
        assertThatThrownBy(() -> kv.cas("/x/y", "1", 0)).isInstanceOf(NoEntryException.class);
    }

    @Test
    void racingCasLosesNoIncrement() {
        kv.create("/counter", "0");
        List<KvClient> clients = List.of(kv, another());

        inParallel(4, number -> {
            KvClient client = clients.get(number % 2);
            for (int won = 0; won < 10; ) {
                Entry read = client.get("/counter");
                if (client.cas("/counter", Integer.toString(Integer.parseInt(read.text()) + 1), read.version())
                        .isPresent()) {
                    won++;
                }
            }
        });

        assertThat(kv.get("/counter").text()).isEqualTo("40");
    }

    @Test
    void versionsGrowAcrossSameValueWritesAndRecreation() {
        long first = kv.create("/a", "same");
        long second = kv.set("/a", "same");
        long third = kv.cas("/a", "same", second).orElseThrow();
        assertThat(kv.get("/a").version()).isEqualTo(third);
        kv.erase("/a");
        long fourth = kv.create("/a", "same");

        assertThat(List.of(first, second, third, fourth)).isSorted().doesNotHaveDuplicates();
        assertThat(kv.cas("/a", "stale", first)).isEmpty();
        assertThat(kv.erase("/a", first)).isFalse();
    }

    @Test
    void anotherClientReadsEachWriteAtOnce() {
        KvClient reader = another();
        for (int i = 0; i < 30; i++) {
            long version = kv.set("/a", "v" + i);
            assertThat(reader.get("/a").version()).isEqualTo(version);
        }
    }

    @Test
    void childrenAreDirectSortedAndFull() {
        List.of("/a/z", "/a/b/deep", "/a/b-c", "/a/B", "/a/b+", "/a/b0", "/a/é", "/ab/x", "/a+b/x", "/A/x")
                .forEach(key -> kv.put(key, "x"));

        assertThat(kv.children("/a")).containsExactly("/a/B", "/a/b", "/a/b+", "/a/b-c", "/a/b0", "/a/z", "/a/é");
        assertThat(kv.children("/a/z")).isEmpty();
        assertThat(kv.children("/")).containsExactly("/A", "/a", "/a+b", "/ab");
    }

    @Test
    void treeAndEraseCoverTheSubtreeAndNoNeighbour() {
        List.of("/a/b/c", "/a/d", "/ab", "/a+b", "/a0", "/A/b").forEach(key -> kv.put(key, "x"));

        assertThat(kv.tree("/a").entries().keySet()).containsExactly("/a", "/a/b", "/a/b/c", "/a/d");
        assertThat(kv.tree("/a").find("/a/d")).contains(kv.get("/a/d"));
        kv.erase("/a");
        assertThat(texts("/").keySet()).containsExactly("/A", "/A/b", "/a+b", "/a0", "/ab");
    }

    @Test
    void eraseByVersionNeedsThatVersion() {
        long old = kv.create("/a", "1");
        long present = kv.set("/a", "2");
        kv.create("/a/b", "x");

        assertThat(kv.erase("/a", old)).isFalse();
        assertThat(kv.exists("/a/b")).isTrue();
        assertThat(kv.erase("/a", present)).isTrue();
        assertThat(texts("/")).isEmpty();
    }

    @Test
    void eraseIfEmptySparesParents() {
        kv.put("/a/b", "x");

        assertThat(kv.eraseIfEmpty("/a")).isFalse();
        assertThat(kv.eraseIfEmpty("/missing")).isFalse();
        assertThat(kv.eraseIfEmpty("/a/b")).isTrue();
        assertThat(texts("/")).isEqualTo(Map.of("/a", ""));
    }

    @Test
    void theRootIsAlwaysThereAndHasOnlyChildren() {
        assertThat(kv.exists("/")).isTrue();
        assertThat(kv.children("/")).isEmpty();
        assertThat(kv.tree("/").isEmpty()).isTrue();
        assertThatThrownBy(() -> kv.set("/", "x")).isInstanceOf(InvalidKeyException.class);
        assertThatThrownBy(() -> kv.erase("/")).isInstanceOf(InvalidKeyException.class);
    }

    @Test
    void sequentialKeysAreUniqueAndGrowAlsoAfterErasure() {
        kv.create("/queue", "kept");
        Set<String> keys = new java.util.concurrent.ConcurrentSkipListSet<>();
        inParallel(4, number -> IntStream.range(0, 4).forEach(i -> keys.add(kv.createSequential("/queue/job-", "x"))));
        assertThat(kv.children("/queue")).hasSize(16).containsExactlyElementsOf(keys);
        assertThat(kv.get("/queue").text()).isEqualTo("kept");

        kv.erase("/queue");
        assertThatThrownBy(() -> kv.createSequential("/queue/job-", "x")).isInstanceOf(NoEntryException.class);
        kv.create("/queue", "");
        assertThat(kv.createSequential("/queue/job-", "x"))
                .matches("/queue/job-\\d{19}")
                .isGreaterThan(Collections.max(keys));
    }

    @Test
    void oddCharactersInKeysAreOrdinary() {
        List<String> keys = Stream.of(
                        "a", "a b", " a ", "a?b", "a#b", "a%41", "aA", "a%", "a_", "a+b", "a&b=c", "[0]", "a,b", "a;b",
                        "é", "日本", "a'b\"c", "a\\b", "...", ".a", "*", "$1", "<b>")
                .map(name -> "/k/" + name)
                .sorted()
                .toList();
        keys.forEach(key -> kv.put(key, key));

        assertThat(kv.children("/k")).isEqualTo(keys);
        for (String key : keys) {
            assertThat(kv.get(key).text()).isEqualTo(key);
            assertThat(kv.children(key)).isEmpty();
            assertThat(texts(key)).isEqualTo(Map.of(key, key));
            kv.erase(key);
        }
        assertThat(kv.children("/k")).isEmpty();
    }

    @Test
    void refusesKeysOutsideTheGrammar() {
        for (String key : List.of(
                "",
                "a",
                "/a/",
                "//a",
                "/a//b",
                "/.",
                "/a/../b",
                "/a\0",
                "/a\nb",
                "/\u007f",
                "/😀",
                "/zookeeper/x",
                "/a/.offkv")) {
            assertThatThrownBy(() -> kv.put(key, "x")).isInstanceOf(InvalidKeyException.class);
            assertThatThrownBy(() -> kv.get(key)).isInstanceOf(InvalidKeyException.class);
            assertThatThrownBy(() -> kv.watch(key, event -> {})).isInstanceOf(InvalidKeyException.class);
        }
        assertThat(texts("/")).isEmpty();
    }

    @Test
    void valuesAreAnyBytes() {
        byte[] all = new byte[256];
        IntStream.range(0, 256).forEach(i -> all[i] = (byte) i);
        kv.create("/all", all);
        kv.create("/empty", new byte[0]);

        assertThat(kv.get("/all").value()).isEqualTo(all);
        assertThat(kv.tree("/").find("/all").orElseThrow().value()).isEqualTo(all);
        assertThat(kv.get("/empty").value()).isEmpty();
    }

    @Test
    void takesThePortableLimits() {
        String key = "/" + "é".repeat(511) + "k";
        byte[] value = new byte[256 * 1024];
        new Random(1).nextBytes(value);

        long version = kv.create(key, value);
        assertThat(kv.get(key).value()).isEqualTo(value);
        assertThat(kv.cas(key, value, version)).isPresent();
        assertThat(kv.tree(key).size()).isOne();
    }

    @Test
    void refusesWhatIsTooLargeAndNamesTheLimit() {
        assertThatThrownBy(() -> kv.set("/" + "k".repeat(100_000), "x"))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageMatching(".*limit.* \\d+.*");
        assertThatThrownBy(() -> kv.set("/a", new byte[32 << 20]))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageMatching(".*limit.* \\d+.*");
        Txn txn = Txn.begin();
        for (int i = 0; i < 20_000; i++) {
            txn = txn.create("/k" + i, "x");
        }
        Txn tooLong = txn;
        assertThatThrownBy(() -> kv.commit(tooLong))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("steps");
        assertThat(texts("/")).isEmpty();
    }

    @Test
    void asyncCallsMirrorTheBlockingOnes() {
        AsyncKvClient async = kv.async();
        long version = async.put("/a/b", "1").join();

        assertThat(async.get("/a/b").join().version()).isEqualTo(version);
        assertThat(async.cas("/a/b", "2", version).join()).isPresent();
        assertThat(async.children("/a").join()).containsExactly("/a/b");
        assertThat(async.tree("/a").join().size()).isEqualTo(2);
        assertThatThrownBy(async.create("/a", "x")::join).hasCauseInstanceOf(EntryExistsException.class);
        assertThatThrownBy(async.get("no slash")::join).hasCauseInstanceOf(InvalidKeyException.class);
        async.erase("/a").join();
        assertThat(async.exists("/a/b").join()).isFalse();
    }

    @Test
    void oneRefusalAmongConcurrentWritesFailsNoOther() {
        kv.create("/taken", "x");
        List<CompletableFuture<Long>> writes = IntStream.range(0, 100)
                .mapToObj(i -> kv.async().create(i % 10 == 0 ? "/taken" : "/k" + i, "y"))
                .toList();

        for (int i = 0; i < writes.size(); i++) {
            if (i % 10 == 0) {
                assertThatThrownBy(writes.get(i)::join).hasCauseInstanceOf(EntryExistsException.class);
            } else {
                assertThat(writes.get(i).join()).isEqualTo(kv.get("/k" + i).version());
            }
        }
    }

    @Test
    void aCallbackMayMakeBlockingCalls() {
        assertThat(kv.async()
                        .set("/a", "x")
                        .thenApply(version -> kv.get("/a").text())
                        .join())
                .isEqualTo("x");
    }

    @Test
    void anInterruptedThreadCanStillWriteAndStaysInterrupted() {
        Thread.currentThread().interrupt();
        try {
            kv.set("/a", "x");
            assertThat(kv.get("/a").text()).isEqualTo("x");
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void aClosedClientRefusesCalls() {
        kv.close();

        assertThatThrownBy(() -> kv.get("/a")).isInstanceOf(ClientClosedException.class);
        assertThatThrownBy(kv.async().set("/a", "x")::join).hasCauseInstanceOf(ClientClosedException.class);
        assertThatThrownBy(() -> kv.watch("/a", event -> {})).isInstanceOf(ClientClosedException.class);
    }
}
