package io.offkv.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.kv.EntryExistsException;
import io.offkv.kv.InvalidTxnException;
import io.offkv.kv.KvClient;
import io.offkv.kv.Lease;
import io.offkv.kv.LeasedParentException;
import io.offkv.kv.NoEntryException;
import io.offkv.kv.Snapshot;
import io.offkv.kv.Txn;
import io.offkv.kv.TxnFailedException;
import io.offkv.kv.TxnFailedException.Reason;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Transactions and leases. */
abstract class TxnContract extends KeysContract {

    private void assertFails(Txn txn, int index, Reason reason) {
        Snapshot before = kv.tree("/");
        assertThatExceptionOfType(TxnFailedException.class)
                .isThrownBy(() -> kv.commit(txn))
                .satisfies(failure -> {
                    assertThat(failure.failedIndex()).isEqualTo(index);
                    assertThat(failure.reason()).isEqualTo(reason);
                });
        assertThat(kv.tree("/").entries()).isEqualTo(before.entries());
    }

    @Test
    void commitsAllStepsAndReturnsTheNewVersions() {
        long version = kv.create("/a", "1");
        kv.put("/old/child", "x");

        List<Long> versions = kv.commit(Txn.begin()
                .check("/a", version)
                .create("/b", "2")
                .set("/a", "3")
                .erase("/old")
                .put("/p/q", "4")
                .createLeased("/l", "5"));

        assertThat(texts("/")).isEqualTo(Map.of("/a", "3", "/b", "2", "/p", "", "/p/q", "4", "/l", "5"));
        assertThat(versions)
                .isEqualTo(Stream.of("/b", "/a", "/p/q", "/l")
                        .map(key -> kv.get(key).version())
                        .toList());
        assertThat(kv.get("/l").isLeased()).isTrue();
    }

    @Test
    void aRefusedStepUndoesAllAndIsNamedByItsIndex() {
        long version = kv.create("/a", "1");
        kv.createLeased("/leased", "x");
        Txn start = Txn.begin().check("/a", 0).create("/new", "x");

        assertFails(start.check("/a", version + 1_000_000), 2, Reason.VERSION_MISMATCH);
        assertFails(start.check("/missing", 0), 2, Reason.NO_ENTRY);
        assertFails(start.check("/missing", version), 2, Reason.NO_ENTRY);
        assertFails(start.set("/missing", "x"), 2, Reason.NO_ENTRY);
        assertFails(start.erase("/missing"), 2, Reason.NO_ENTRY);
        assertFails(start.create("/a", "x"), 2, Reason.ENTRY_EXISTS);
        assertFails(start.create("/missing/child", "x"), 2, Reason.NO_PARENT);
        assertFails(start.put("/leased/a/b", "x"), 2, Reason.LEASED_PARENT);
        assertFails(start.erase("/missing").create("/a", "x"), 2, Reason.NO_ENTRY);
    }

    @Test
    void aStepSeesTheStepsBeforeIt() {
        kv.commit(Txn.begin()
                .create("/a", "1")
                .create("/a/b", "2")
                .check("/a/b", 0)
                .put("/p/q", "3")
                .set("/p", "4")
                .create("/p/r", "5"));
        assertThat(texts("/")).isEqualTo(Map.of("/a", "1", "/a/b", "2", "/p", "4", "/p/q", "3", "/p/r", "5"));

        assertFails(Txn.begin().erase("/a").check("/a/b", 0), 1, Reason.NO_ENTRY);
        assertFails(Txn.begin().set("/a", "x").check("/a", kv.get("/a").version()), 1, Reason.VERSION_MISMATCH);
        assertFails(Txn.begin().createLeased("/l", "x").create("/l/child", "x"), 1, Reason.LEASED_PARENT);
        assertFails(Txn.begin().put("/x/y", "x").create("/x", "x"), 1, Reason.ENTRY_EXISTS);
        assertFails(Txn.begin().create("/x/y", "x").create("/x", "x"), 0, Reason.NO_PARENT);
    }

    @Test
    void checksAloneWriteNothing() {
        long version = kv.create("/a", "1");

        assertThat(kv.commit(Txn.begin().check("/a", version))).isEmpty();
        assertThat(kv.commit(Txn.begin())).isEmpty();
        assertThat(kv.get("/a").version()).isEqualTo(version);
    }

    @Test
    void refusesOverlappingWrites() {
        kv.put("/a/b", "x");
        for (Txn txn : List.of(
                Txn.begin().set("/a", "1").set("/a", "2"),
                Txn.begin().erase("/a").create("/a", "2"),
                Txn.begin().erase("/a").put("/a/c", "2"),
                Txn.begin().set("/a/b", "1").erase("/a"))) {
            assertThatThrownBy(() -> kv.commit(txn)).isInstanceOf(InvalidTxnException.class);
        }
        assertThat(texts("/")).isEqualTo(Map.of("/a", "", "/a/b", "x"));
    }

    @Test
    void takesTwentyStepsOfAnyKind() {
        Txn puts = Txn.begin();
        Txn leased = Txn.begin();
        Txn erases = Txn.begin();
        for (int i = 0; i < 20; i++) {
            puts = puts.put("/p" + i, "x");
            leased = leased.createLeased("/p" + i + "/l", "x");
            erases = erases.erase("/p" + i);
        }

        assertThat(kv.commit(puts)).hasSize(20);
        assertThat(kv.commit(leased)).hasSize(20);
        assertThat(kv.commit(erases)).isEmpty();
        assertThat(texts("/")).isEmpty();
    }

    @Test
    void treeNeverShowsHalfATransaction() {
        kv.commit(Txn.begin().put("/t/a/x", "0").put("/t/b/deep/y", "0"));
        KvClient writer = another();
        CompletableFuture<Void> writing = CompletableFuture.runAsync(() -> IntStream.rangeClosed(1, 60)
                .forEach(i -> writer.commit(Txn.begin().set("/t/a/x", "" + i).set("/t/b/deep/y", "" + i))));

        do {
            Map<String, String> tree = texts("/t");
            assertThat(tree.get("/t/a/x")).isEqualTo(tree.get("/t/b/deep/y"));
        } while (!writing.isDone());
        writing.join();
    }

    @Test
    void leasedKeysGoWhenTheirClientCloses() {
        KvClient owner = another();
        kv.create("/a", "");
        long version = owner.createLeased("/a/l", "x");
        kv.createLeased("/a/mine", "x");
        assertThat(kv.get("/a/l").version()).isEqualTo(version);
        Lease lease = owner.lease();
        CompletableFuture<Boolean> validAtEnd = new CompletableFuture<>();
        var unused = lease.onEnd(() -> validAtEnd.complete(lease.isValid()));
        assertThat(lease.isValid()).isTrue();
        assertThat(lease.remaining()).isPositive().isLessThan(lease.ttl());

        owner.close();

        assertThat(kv.children("/a")).containsExactly("/a/mine");
        assertThat(validAtEnd.join()).isFalse();
    }

    @Test
    void aLeasedKeyStaysLeasedWhoeverWritesIt() {
        KvClient owner = another();
        owner.createLeased("/l", "1");
        kv.set("/l", "2");
        kv.put("/l", "3");
        kv.cas("/l", "4", kv.get("/l").version()).orElseThrow();
        kv.commit(Txn.begin().set("/l", "5"));
        assertThat(kv.get("/l").isLeased()).isTrue();

        owner.close();
        assertThat(kv.exists("/l")).isFalse();
    }

    @Test
    void aKeyCreatedAgainOutlivesItsOldLease() {
        KvClient owner = another();
        owner.createLeased("/l", "1");
        kv.erase("/l");
        kv.create("/l", "2");

        owner.close();
        assertThat(kv.get("/l").isLeased()).isFalse();
    }

    @Test
    void aLeasedKeyHasNoChildren() {
        kv.createLeased("/l", "x");

        assertThatThrownBy(() -> kv.create("/l/a", "x")).isInstanceOf(LeasedParentException.class);
        assertThatThrownBy(() -> kv.createLeased("/l/a", "x")).isInstanceOf(LeasedParentException.class);
        assertThatThrownBy(() -> kv.set("/l/a", "x")).isInstanceOf(LeasedParentException.class);
        assertThatThrownBy(() -> kv.put("/l/a/b", "x")).isInstanceOf(LeasedParentException.class);
        assertThatThrownBy(() -> kv.createLeased("/l", "x")).isInstanceOf(EntryExistsException.class);
        assertThatThrownBy(() -> kv.createLeased("/x/y", "x")).isInstanceOf(NoEntryException.class);
        assertThat(texts("/")).containsOnlyKeys("/l");
    }

    @Test
    void aTransactionCanNameItsLease() {
        kv.commit(Txn.begin().createLeased("/l", "x").under(kv.lease()));
        assertThat(kv.get("/l").isLeased()).isTrue();

        Txn foreign = Txn.begin().createLeased("/m", "x").under(another().lease());
        assertThatThrownBy(() -> kv.commit(foreign)).isInstanceOf(InvalidTxnException.class);
    }
}
