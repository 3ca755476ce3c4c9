package io.offkv.it.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcd.jetcd.api.PutRequest;
import io.etcd.jetcd.api.TxnRequest;
import io.offkv.it.kit.TcpProxy;
import io.offkv.kv.KvClient;
import io.offkv.kv.LimitExceededException;
import io.offkv.kv.NoEntryException;
import io.offkv.kv.Snapshot;
import io.offkv.kv.Txn;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How much a call asks of etcd, and what it refuses to. */
class EtcdRequestsTest extends EtcdFixture {

    @Test
    void theCommonCallsTakeOneRoundTrip() {
        kv.create("/p", "");
        kv.createLeased("/p/leased", "");
        etcd.nativePut(prefix + "/folder/orphan", "");
        long version = kv.create("/p/counter", "0");
        byte[] large = new byte[100_000];

        assertThat(List.<Runnable>of(
                        () -> kv.set("/top", "new"),
                        () -> kv.set("/p/a", "new"),
                        () -> kv.set("/p/a", "existing"),
                        () -> kv.set("/p/large", large),
                        () -> kv.put("/p/large", large),
                        () -> kv.set("/p/leased", "x"),
                        () -> kv.set("/folder/orphan", "x"),
                        () -> kv.get("/p/a"),
                        () -> kv.create("/p/b", "x"),
                        () -> kv.createLeased("/p/c", "x"),
                        () -> kv.cas("/p/counter", "wins", version),
                        () -> kv.cas("/p/counter", "loses", version),
                        () -> kv.commit(
                                Txn.begin().set("/p/a", "x").erase("/p/b").create("/p/d", "x")),
                        () -> kv.children("/p"),
                        () -> kv.tree("/p"),
                        () -> kv.erase("/p/a"),
                        () -> kv.set("/p/a", "new again"),
                        () -> kv.eraseIfEmpty("/p/d"),
                        () -> kv.erase("/p")))
                .extracting(wire::roundTrips)
                .containsOnly(1L);
    }

    @Test
    void aKeySetBeforeTakesABarePutUnlessOthersErasedIt() {
        kv.put("/p/a", "1");
        kv.set("/p/a", "2");
        kv.set("/p/a", "3");
        assertThat(wire.sent(PutRequest.class)).hasSize(1);

        etcd.nativeErase(prefix + "/p/a");
        assertThat(kv.set("/p/a", "4")).isEqualTo(kv.get("/p/a").createdVersion());

        etcd.nativeErase(prefix + "/p");
        assertThatThrownBy(() -> kv.set("/p/a", "5"))
                .isInstanceOf(NoEntryException.class)
                .hasMessageContaining("/p does not");
    }

    @Test
    void aLargeValueIsSentOnce() {
        kv.set("/a", new byte[100_000]);

        assertThat(wire.sent(TxnRequest.class).get(0).getSerializedSize()).isLessThan(101_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "liboffkv"})
    void listingLeavesLargeSubtreesOnTheServer(String layout) {
        try (TcpProxy link = new TcpProxy(etcd.ports().get(0));
                KvClient counted = KvClient.open(etcd.url(List.of(link.port()), prefix) + "?layout=" + layout)) {
            List<String> children = List.of("/t/a", "/t/a-1", "/t/a0", "/t/b");
            children.forEach(child -> fill(counted, child, 1500, 0));

            long start = link.bytesToClient();
            assertThat(counted.children("/t")).isEqualTo(children);
            long listed = link.bytesToClient() - start;
            assertThat(counted.tree("/t/a").size()).isEqualTo(1501);
            long oneSubtree = link.bytesToClient() - start - listed;

            assertThat(listed).isLessThan(oneSubtree / (layout.equals("plain") ? 3 : 50));
        }
    }

    @Test
    void listingAgreesWithTheTreeWhereverAPageEnds() {
        Random random = new Random(7);
        List<String> endings = List.of("", "-", ".", "0", " ");
        for (int i = 0; i < 60; i++) {
            String child = "/t/" + random.nextInt(25) + endings.get(random.nextInt(endings.size()));
            if (!kv.exists(child)) {
                fill(kv, child, List.of(0, 0, 1, 31, 32, 300).get(random.nextInt(6)), 0);
            }
        }
        fill(kv, "/t", 300, 0);

        assertThat(kv.children("/t")).isEqualTo(kv.tree("/t").children("/t"));
    }

    @Test
    void allPagesOfATreeAreOfOneRevision() {
        fill(kv, "/t", 2500, 2000);
        Snapshot before = kv.tree("/t");
        AtomicInteger pages = new AtomicInteger();
        wire.beforeSending = message -> {
            if (message instanceof TxnRequest && pages.incrementAndGet() == 2) {
                etcd.nativePut(prefix + "/t/k0", "late");
                etcd.nativeErase(prefix + "/t/k999");
            }
        };

        assertThat(kv.tree("/t").entries()).isEqualTo(before.entries());
        assertThat(pages).hasValueGreaterThan(1);
        assertThat(kv.exists("/t/k999")).isFalse();
    }

    @Test
    void theLargestTransactionWithinTheLimitsFitsEtcds() {
        try (KvClient deep = KvClient.open(etcd.url(prefix + "/" + "p".repeat(255 - prefix.length())))) {
            Txn txn = Txn.begin();
            for (int i = 10; i < 50; i++) {
                String parent = "/" + i + "n".repeat(1019);
                deep.create(parent, "");
                txn = txn.createLeased(parent + "/k", new byte[i == 10 ? 1024 * 1024 : 630]);
            }

            assertThat(deep.commit(txn)).hasSize(40);
        }
    }

    @Test
    void aPutWithTooManyMissingParentsIsRefusedWhole() {
        assertThatThrownBy(() -> kv.put("/x".repeat(129), "v"))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("128");
        assertThat(kv.children("/")).isEmpty();

        kv.put("/x".repeat(128), "v");
        assertThat(kv.tree("/").size()).isEqualTo(128);
    }
}
