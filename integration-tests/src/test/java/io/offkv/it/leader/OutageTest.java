package io.offkv.it.leader;

import static io.offkv.it.leader.Fleet.elsewhere;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.coordination.FencedLock;
import io.offkv.coordination.Grant;
import io.offkv.coordination.LockLostException;
import io.offkv.coordination.Locks;
import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.TcpProxy;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.Lease;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.Txn;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Execution(ExecutionMode.CONCURRENT)
class OutageTest {

    @OnEveryServer
    void anOutagePastTheLeaseEndsLocksAndLeadership(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            TcpProxy link = fleet.link();
            KvClient client = fleet.client(link, Fleet.SHORT_TTL);
            Locks locks = fleet.locks(client);
            Standing leader = fleet.own(new Standing(client));
            Grant term = leader.awaitTerm();
            List<String> oldKeys = fleet.queue(Standing.QUEUE);
            FencedLock.Hold lost = locks.get("a").acquire();
            CountDownLatch told = new CountDownLatch(1);
            var unused = lost.onLost(told::countDown);
            Future<FencedLock.Hold> successor = elsewhere(fleet.locks().get("a")::acquire);

            link.blackHole();

            // The client's own timeout is far longer, so this is the wait's own end.
            assertThatThrownBy(() -> locks.get("b").tryLock(2, TimeUnit.SECONDS))
                    .isInstanceOf(StoreUnavailableException.class)
                    .hasMessageContaining("did not say in time");
            told.await();
            assertThat(term.isHeld()).isFalse();
            Eventually.holds(() -> assertThat(leader.heard).endsWith("revoked " + term.token()));
            Future<Boolean> outlasting = elsewhere(() -> locks.get("c").tryLock(1, TimeUnit.MINUTES));

            link.heal();

            FencedLock.Hold kept = successor.get();
            assertThatThrownBy(lost::close).isInstanceOf(LockLostException.class);
            fleet.operator.commit(kept.guard(Txn.begin().put("/data", "")));
            assertThat(leader.awaitTerm().token()).isGreaterThan(term.token());
            assertThat(fleet.queue(Standing.QUEUE)).doesNotContainAnyElementsOf(oldKeys);
            assertThat(outlasting.get()).isTrue();
            fleet.awaitQueue("/locks/b", 0);
        }
    }

    @OnEveryServer
    void aBlipMovesNothingAndLosesNoWaitersPlace(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            TcpProxy link = fleet.link();
            Standing leader = fleet.own(new Standing(fleet.client(link, Fleet.LONG_TTL)));
            Grant term = leader.awaitTerm();
            KvClient client = fleet.client(link, Fleet.LONG_TTL);
            Standing follower = fleet.own(new Standing(client));
            fleet.awaitQueue(Standing.QUEUE, 2);
            List<String> queue = fleet.queue(Standing.QUEUE);

            link.cut();
            Eventually.holds(() -> assertThat(client.status().connected()).isFalse());
            link.heal();

            client.commit(term.guard(Txn.begin().put("/data", "")));
            assertThat(fleet.queue(Standing.QUEUE)).isEqualTo(queue);
            assertThat(leader.heard).hasSize(1);
            assertThat(follower.heard).isEmpty();
            leader.election.withdraw().get();
            follower.awaitTerm();
            assertThat(fleet.queue(Standing.QUEUE)).containsExactly(queue.get(1));
        }
    }

    static Stream<TestStore> replicated() {
        return TestStore.real().stream().filter(store -> store != TestStore.POSTGRES);
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("replicated")
    void aChangeOfTheStoresOwnLeaderDoesNotMoveLeadership(TestStore store) {
        try (Cluster cluster = store.start(3);
                KvClient client =
                        KvClient.open(KvSettings.of(cluster.url("/p")).withSessionTtl(Duration.ofSeconds(20)));
                Standing leader = new Standing(client)) {
            Grant term = leader.awaitTerm();
            Lease lease = client.lease();

            cluster.nodes().get(cluster.leader()).kill();

            Eventually.isRenewed(lease);
            assertThat(leader.election.term()).contains(term);
            assertThat(client.children(Standing.QUEUE)).hasSize(1);
            assertThat(leader.heard).hasSize(1);
        }
    }

    @OnEveryStore
    void aLeaderWhoseKeyIsErasedStepsDownAndQueuesAgain(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            Standing first = fleet.own(new Standing(fleet.client()));
            Grant term = first.awaitTerm();
            Standing second = fleet.own(new Standing(fleet.client()));
            fleet.awaitQueue(Standing.QUEUE, 2);

            fleet.operator.erase(fleet.queue(Standing.QUEUE).get(0));

            Grant next = second.awaitTerm();
            fleet.awaitQueue(Standing.QUEUE, 2);
            Eventually.holds(() ->
                    assertThat(first.heard).containsExactly("granted " + term.token(), "revoked " + term.token()));
            assertThat(first.election.leader().get().orElseThrow().token()).isEqualTo(next.token());
            second.election.resign().get();
            assertThat(first.awaitTerm().token()).isGreaterThan(next.token());
        }
    }
}
