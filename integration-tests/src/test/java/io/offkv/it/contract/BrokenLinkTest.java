package io.offkv.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Ports;
import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TcpProxy;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.Change;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.Lease;
import io.offkv.kv.LeaseLostException;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.Txn;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The client's promises that show only when the network fails, on every real store. */
@ParameterizedClass
@MethodSource("io.offkv.it.kit.TestStore#real")
@Execution(ExecutionMode.CONCURRENT)
class BrokenLinkTest {

    @Parameter
    TestStore store;

    private final String prefix = TestStore.freshPrefix();
    private Cluster cluster;
    private TcpProxy link;
    private KvClient direct;
    private KvClient proxied;

    @BeforeEach
    void connect() {
        cluster = store.shared();
        link = new TcpProxy(cluster.ports().get(0));
        direct = KvClient.open(cluster.url(prefix));
        proxied = KvClient.open(KvSettings.of(cluster.url(List.of(link.port()), prefix))
                .withTimeout(Duration.ofSeconds(4))
                .withSessionTtl(Duration.ofSeconds(4)));
    }

    @AfterEach
    void disconnect() {
        link.heal();
        proxied.close();
        direct.close();
        link.close();
    }

    @Test
    void aWrongAddressFailsAtOpenAndADeadOneIsPassedOver() {
        int dead = Ports.free();
        KvSettings wrong = KvSettings.of(cluster.url(List.of(dead), prefix)).withTimeout(Duration.ofMillis(500));
        assertThatThrownBy(() -> KvClient.open(wrong))
                .isInstanceOf(StoreUnavailableException.class)
                .hasMessageContaining(":" + dead);

        try (KvClient kv =
                KvClient.open(cluster.url(List.of(dead, cluster.ports().get(0)), prefix))) {
            assertThat(kv.set("/a", "x")).isEqualTo(direct.get("/a").version());
        }
    }

    @Test
    void aWriteWhoseReplyIsLostIsUnknownAndNotRepeated() {
        proxied.create("/a", "0");
        proxied.set("/a", "1");
        link.dropReplies();

        CompletableFuture<Long> write = proxied.async().set("/a", "2");
        Eventually.holds(() -> assertThat(direct.get("/a").text()).isEqualTo("2"));
        long version = direct.set("/a", "3");
        link.heal();

        assertThatThrownBy(write::join).hasCauseInstanceOf(OutcomeUnknownException.class);
        assertThat(readAfterHealing("/a").version()).isEqualTo(version);
    }

    @Test
    void aWriteWhileTheStoreIsKnownToBeDownNeverHappens() {
        proxied.create("/a", "before");
        link.cut();
        assertThatThrownBy(() -> proxied.get("/a")).isInstanceOf(StoreUnavailableException.class);
        assertThat(proxied.status().connected()).isFalse();

        assertThatThrownBy(() -> proxied.set("/a", "during")).isInstanceOf(StoreUnavailableException.class);
        link.heal();

        assertThat(readAfterHealing("/a").text()).isEqualTo("before");
    }

    @Test
    void callsEndOnASilentLinkAndWatchesNoticeIt() {
        proxied.create("/a", "1");
        Recorder recorder = new Recorder();
        proxied.watch("/a", recorder).started().join();
        link.blackHole();

        CompletableFuture<Entry> read = proxied.async().get("/a");
        assertThatThrownBy(() -> proxied.set("/b", "x"))
                .isInstanceOfAny(OutcomeUnknownException.class, StoreUnavailableException.class);
        assertThatThrownBy(read::join).hasCauseInstanceOf(StoreUnavailableException.class);
        Eventually.holds(() -> assertThat(recorder.errors).isNotEmpty());

        direct.set("/a", "2");
        link.heal();
        recorder.awaitState(Map.of("/a", "2"));
    }

    @Test
    void aWatchCatchesUpOnWhatItMissed() {
        direct.commit(Txn.begin().put("/w/kept", "1").put("/w/changed", "1").put("/w/erased", "1"));
        Recorder recorder = new Recorder();
        proxied.watch("/w", recorder).started().join();

        link.cut();
        Eventually.holds(() -> assertThat(recorder.errors).isNotEmpty());
        direct.commit(Txn.begin().set("/w/changed", "2").erase("/w/erased").create("/w/new", "2"));
        link.heal();

        recorder.awaitState(Map.of("/w", "", "/w/kept", "1", "/w/changed", "2", "/w/new", "2"));
        assertThat(recorder.events).hasSize(2);
        assertThat(recorder.events.get(1).changes())
                .extracting(Change::key)
                .containsExactly("/w/changed", "/w/erased", "/w/new");
        assertThat(recorder.recoveries).hasPositiveValue();
    }

    @Test
    void aLeaseEndsForItsHolderBeforeItsKeysGoAndANewOneFollows() {
        Lease lease = proxied.lease();
        proxied.createLeased("/l", "x");
        CompletableFuture<Boolean> validWhenKeyWent =
                direct.whenExistenceDiffers("/l", true).thenApply(gone -> lease.isValid());

        link.cut();
        assertThat(validWhenKeyWent).succeedsWithin(Duration.ofSeconds(90)).isEqualTo(false);
        link.heal();

        assertThatThrownBy(
                        () -> proxied.commit(Txn.begin().createLeased("/m", "x").under(lease)))
                .isInstanceOf(LeaseLostException.class);
        direct.create("/a", "x");
        readAfterHealing("/a");
        proxied.createLeased("/l", "again");
        assertThat(proxied.lease()).isNotSameAs(lease);
        assertThat(lease.isValid()).isFalse();
    }

    @Test
    void keysOfTheStoresOwnToolsAreFirstClass() {
        Recorder recorder = new Recorder();
        direct.watch("/config/shop", recorder).started().join();

        cluster.nativePut(prefix + "/config/shop/greeting", "héllo");

        assertThat(direct.get("/config/shop/greeting").text()).isEqualTo("héllo");
        assertThat(direct.children("/config")).containsExactly("/config/shop");
        recorder.awaitState(Recorder.texts(direct.tree("/config/shop")));
        direct.set("/config/shop/greeting", "hi");
        direct.create("/config/shop/other", "x");
        assertThat(cluster.nativeGet(prefix + "/config/shop/greeting")).contains("hi");
        direct.erase("/config/shop");
        assertThat(cluster.nativeGet(prefix + "/config/shop/greeting")).isEmpty();
        recorder.awaitState(Map.of());
    }

    private Entry readAfterHealing(String key) {
        return await().atMost(Duration.ofSeconds(60))
                .ignoreException(StoreUnavailableException.class)
                .until(() -> proxied.get(key), Objects::nonNull);
    }
}
