package io.offkv.it.faults.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.ArgumentMatchers.anyString;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;

import io.offkv.it.faults.check.Durability;
import io.offkv.it.faults.check.Exclusion;
import io.offkv.it.faults.check.Linearizability;
import io.offkv.it.faults.check.Liveness;
import io.offkv.it.faults.check.Snapshots;
import io.offkv.it.faults.history.Journal;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.Snapshot;
import io.offkv.kv.StoreUnavailableException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The workloads and the checks together catch a store that is broken on purpose, and pass a sound one. */
class BrokenStoreTest {

    private final KvClient sound = KvClient.open(TestStore.MEMORY.freshUrl());
    private final KvClient broken = mock(KvClient.class, delegatesTo(sound));
    private final Journal journal = new Journal();
    private final Actor actor = new Actor("a", broken, Duration.ofSeconds(10), journal);
    private final Random random = new Random(1);

    @BeforeEach
    void prepare() {
        Ledger.prepare(sound);
        Bank.prepare(sound);
    }

    @AfterEach
    void close() {
        sound.close();
    }

    @Test
    void soundStorePasses() throws Exception {
        try (BankWatcher watcher = BankWatcher.ofBothBranches(actor)) {
            run(new Registers(actor, random), new Ledger(actor), new LeasedKey(actor), new Bank(actor, random));
            Eventually.holds(() -> assertThat(watcher.view()).isEqualTo(Bank.truth(sound)));
        }

        assertThat(Linearizability.violations(journal)).isEmpty();
        assertThat(Durability.violations(journal, Ledger.contents(sound))).isEmpty();
        assertThat(Snapshots.torn(journal)).isEmpty();
        assertThat(Snapshots.stale(journal)).isEmpty();
        assertThat(Snapshots.backwards(journal)).isEmpty();
        assertThat(Exclusion.earlyExpiries(journal)).isEmpty();
        assertThat(Liveness.surprises(journal)).isEmpty();
    }

    @Test
    void readsFromACache() throws Exception {
        Map<String, Optional<Entry>> cache = new HashMap<>();
        doAnswer(call -> cache.computeIfAbsent(call.getArgument(0), sound::find))
                .when(broken)
                .find(anyString());

        run(new Registers(actor, random));

        assertThat(Linearizability.violations(journal)).isNotEmpty();
    }

    @Test
    void swapsWithoutComparing() throws Exception {
        doAnswer(call -> OptionalLong.of(sound.set(call.getArgument(0), call.<String>getArgument(1))))
                .when(broken)
                .cas(anyString(), anyString(), anyLong());

        run(new Registers(actor, random), new Registers(actor, random));

        assertThat(Linearizability.violations(journal)).isNotEmpty();
    }

    @Test
    void acknowledgesWithoutWriting() throws Exception {
        doAnswer(call -> 1L).when(broken).create(anyString(), anyString());

        run(new Ledger(actor));

        assertThat(Durability.violations(journal, Ledger.contents(sound)))
                .first()
                .asString()
                .contains("is lost");
    }

    @Test
    void writesAndThenDeniesIt() throws Exception {
        doAnswer(call -> {
                    sound.create(call.getArgument(0), "");
                    throw new StoreUnavailableException("not sent");
                })
                .when(broken)
                .create(anyString(), anyString());

        run(new Ledger(actor));

        assertThat(Durability.violations(journal, Ledger.contents(sound)))
                .first()
                .asString()
                .contains("did not happen");
    }

    @Test
    void readsATreeInTwoParts() throws Exception {
        Bank rival = new Bank(new Actor("b", sound, actor.timeout(), new Journal()), random);
        doAnswer(call -> {
                    Snapshot east = sound.tree(Bank.BRANCHES.get(0));
                    rival.step();
                    Snapshot west = sound.tree(Bank.BRANCHES.get(1));
                    return east.with(west.revision(), west.entries().values(), List.of());
                })
                .when(broken)
                .tree(anyString());

        run(new Bank(actor, random));

        assertThat(Snapshots.torn(journal)).isNotEmpty();
    }

    @Test
    void readsATreeFromThePast() throws Exception {
        Snapshot old = sound.tree(Bank.ROOT);
        doAnswer(call -> old).when(broken).tree(anyString());

        run(new Bank(actor, random));

        assertThat(Snapshots.stale(journal)).isNotEmpty();
    }

    @Test
    void dropsAKeyWhoseLeaseIsValid() throws Exception {
        doAnswer(call -> {
                    sound.erase(call.getArgument(0));
                    return sound.get(call.getArgument(0));
                })
                .when(broken)
                .get(anyString());

        run(new LeasedKey(actor));

        assertThat(Exclusion.earlyExpiries(journal)).isNotEmpty();
    }

    @Test
    void throwsWhatIsNotDocumented() throws Exception {
        doThrow(new NullPointerException()).when(broken).commit(any());

        run(new Bank(actor, random));

        assertThat(Liveness.surprises(journal)).first().asString().contains("NullPointerException");
    }

    private static void run(Workload... workloads) throws InterruptedException {
        for (int i = 0; i < 200; i++) {
            for (Workload workload : workloads) {
                workload.step();
            }
        }
    }
}
