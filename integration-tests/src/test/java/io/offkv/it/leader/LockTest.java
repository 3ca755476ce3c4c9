package io.offkv.it.leader;

import static io.offkv.it.leader.Fleet.elsewhere;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.offkv.coordination.FencedLock;
import io.offkv.coordination.LockLostException;
import io.offkv.coordination.Locks;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.Txn;
import io.offkv.kv.TxnFailedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
@SuppressWarnings("LockNotBeforeTry")
class LockTest {

    private static final String QUEUE = "/locks/a";

    @OnEveryStore
    void excludesThreadsAndProcessesWithTokensThatOnlyGrow(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            List<Long> tokens = Collections.synchronizedList(new ArrayList<>());
            AtomicInteger inside = new AtomicInteger();
            List<Future<?>> threads = new ArrayList<>();
            for (Locks process : List.of(fleet.locks(), fleet.locks(), fleet.locks())) {
                for (int thread = 0; thread < 4; thread++) {
                    threads.add(elsewhere(() -> {
                        for (int turn = 0; turn < 15; turn++) {
                            try (FencedLock.Hold hold = process.get("a").acquire()) {
                                assertThat(inside.incrementAndGet()).isEqualTo(1);
                                tokens.add(hold.token());
                                if (turn % 5 == 0) {
                                    fleet.operator.commit(hold.guard(Txn.begin().put("/data", "")));
                                }
                                inside.decrementAndGet();
                            }
                        }
                        return null;
                    }));
                }
            }
            for (Future<?> thread : threads) {
                thread.get();
            }

            assertThat(tokens).hasSize(180).isSorted().doesNotHaveDuplicates();
            fleet.awaitNoLocks();
        }
    }

    @OnEveryStore
    void servesThoseWhoCameFirstFirst(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            List<Locks> processes = List.of(fleet.locks(), fleet.locks());
            FencedLock first = processes.get(0).get("a");
            first.lock();
            List<Future<Long>> waiters = new ArrayList<>();
            for (int process : List.of(0, 1, 1, 0, 1, 0)) {
                waiters.add(elsewhere(() -> turnAt(processes.get(process).get("a"))));
                fleet.awaitQueue(QUEUE, waiters.size() + 1);
            }

            first.unlock();

            List<Long> tokens = new ArrayList<>();
            for (Future<Long> waiter : waiters) {
                tokens.add(waiter.get());
            }
            assertThat(tokens).isSorted();
        }
    }

    @OnEveryStore
    void aReleaseWakesOnlyTheNextWaiter(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            FencedLock first = fleet.locks().get("a");
            first.lock();
            Future<?> second = elsewhere(fleet.locks().get("a")::acquire);
            fleet.awaitQueue(QUEUE, 2);
            Set<Object> watched = ConcurrentHashMap.newKeySet();
            List<String> calls = new CopyOnWriteArrayList<>();
            KvClient client = fleet.client();
            KvClient spied = Interception.around(KvClient.class, client, "watch", (arguments, call) -> {
                watched.addAll((Collection<?>) arguments[0]);
                return call.get();
            });
            Future<?> third = elsewhere(fleet.locks(spied).get("a")::acquire);
            Eventually.holds(() -> assertThat(watched).isNotEmpty());
            client.addObserver((operation, nanos, error) -> calls.add(operation));

            first.unlock();
            second.get();

            assertThat(watched).containsExactly(fleet.queue(QUEUE).get(0));
            assertThat(calls).isEmpty();
            assertThat(third).isNotDone();
        }
    }

    @OnEveryStore
    void waitsThatEndLeaveNothingAndLetNobodyPastTheHolder(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            FencedLock held = fleet.locks().get("a");
            FencedLock other = fleet.locks().get("a");
            held.lock();
            assertThat(other.tryLock()).isFalse();
            fleet.awaitQueue(QUEUE, 1);
            Future<?> interrupted = elsewhere(other::acquire);
            fleet.awaitQueue(QUEUE, 2);
            Future<Long> patient = elsewhere(() -> turnAt(other));
            fleet.awaitQueue(QUEUE, 3);

            interrupted.cancel(true);
            fleet.awaitQueue(QUEUE, 2);
            assertThat(other.tryLock(2, TimeUnit.SECONDS)).isFalse();
            fleet.awaitQueue(QUEUE, 2);
            assertThat(patient).isNotDone();

            held.unlock();
            patient.get();
            fleet.awaitNoLocks();
        }
    }

    @OnEveryStore
    void readersShareAndDoNotOvertakeAWriter(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            Locks one = fleet.locks();
            Locks two = fleet.locks();
            FencedLock firstReader = one.readWrite("a").readLock();
            FencedLock secondReader = two.readWrite("a").readLock();
            firstReader.lock();
            secondReader.lock();
            Future<Long> writer = elsewhere(() -> turnAt(two.readWrite("a").writeLock()));
            fleet.awaitQueue(QUEUE, 3);
            Future<Long> lateReader = elsewhere(() -> turnAt(firstReader));
            fleet.awaitQueue(QUEUE, 4);

            secondReader.unlock();
            assertThat(elsewhere(secondReader::tryLock).get()).isFalse();
            assertThat(List.of(writer, lateReader)).noneMatch(Future::isDone);
            firstReader.unlock();

            assertThat(writer.get()).isLessThan(lateReader.get());
            fleet.awaitNoLocks();
        }
    }

    @OnEveryStore
    void aHolderWhoseKeysAreErasedIsToldAndFencedOff(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            FencedLock.Hold old = fleet.locks().get("a").acquire();
            Txn guarded = old.guard(Txn.begin().put("/data", "old"));
            CountDownLatch told = new CountDownLatch(1);
            var unused = old.onLost(told::countDown);

            fleet.operator.erase("/locks");
            FencedLock.Hold next = fleet.locks().get("a").acquire();

            told.await();
            assertThat(old.isHeld()).isFalse();
            assertThat(next.token()).isGreaterThan(old.token());
            assertThatThrownBy(() -> fleet.operator.commit(guarded)).isInstanceOf(TxnFailedException.class);
            assertThatThrownBy(old::close).isInstanceOf(LockLostException.class);
            fleet.operator.commit(next.guard(Txn.begin().put("/data", "next")));
        }
    }

    @OnEveryStore
    void erasingAWholeQueueLetsInOneWaiterOnly(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            fleet.locks().get("a").lock();
            List<Future<?>> waiters = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                waiters.add(elsewhere(fleet.locks().get("a")::acquire));
            }
            fleet.awaitQueue(QUEUE, 4);

            fleet.operator.erase(QUEUE);

            fleet.awaitQueue(QUEUE, 3);
            Eventually.holds(
                    () -> assertThat(waiters).filteredOn(Future::isDone).hasSize(1));
        }
    }

    @Test
    @EnabledIf("hasEtcd")
    void erasingOnlyTheFoldersOwnKeyFreesNothing() throws Exception {
        try (Fleet fleet = new Fleet(TestStore.ETCD);
                Client etcd = Client.builder()
                        .endpoints("http://127.0.0.1:"
                                + TestStore.ETCD.shared().ports().get(0))
                        .build()) {
            fleet.locks().get("a").lock();

            var erased = etcd.getKVClient().delete(ByteSequence.from(fleet.prefix + QUEUE, UTF_8));

            assertThat(erased.get().getDeleted()).isEqualTo(1);
            assertThat(fleet.locks().get("a").tryLock()).isFalse();
        }
    }

    static boolean hasEtcd() {
        return TestStore.all().contains(TestStore.ETCD);
    }

    @OnEveryStore
    void aLockForEachOrderLeavesNothing(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            Locks locks = fleet.locks();
            for (int order = 0; order < 30; order++) {
                turnAt(locks.get("orders/é ?#%" + order));
            }

            fleet.awaitNoLocks();
        }
    }

    @OnEveryStore
    void aLostReplyToTheQueueingWriteCostsNoPlace(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            AtomicReference<List<String>> written = new AtomicReference<>();
            fleet.operator.put("/locks", "");
            FencedLock lock = fleet.locks(Interception.firstCommit(fleet.client(), commit -> {
                        commit.run();
                        written.set(fleet.queue(QUEUE));
                    }))
                    .get("a");

            lock.lockInterruptibly();

            assertThat(fleet.queue(QUEUE)).hasSize(1).isEqualTo(written.get());
            lock.unlock();
            fleet.awaitNoLocks();
        }
    }

    @OnEveryStore
    void aQueueingWriteThatArrivesLateLeavesNoOrphan(TestStore store) throws Exception {
        try (Fleet fleet = new Fleet(store)) {
            AtomicReference<Runnable> delayed = new AtomicReference<>();
            fleet.operator.put("/locks", "");
            FencedLock lock = fleet.locks(Interception.firstCommit(fleet.client(), delayed::set))
                    .get("a");
            turnAt(lock);
            fleet.awaitNoLocks();

            delayed.get().run();

            turnAt(fleet.locks().get("a"));
            fleet.awaitQueue(QUEUE, 0);
        }
    }

    private static long turnAt(FencedLock lock) throws InterruptedException {
        try (FencedLock.Hold hold = lock.acquire()) {
            return hold.token();
        }
    }
}
