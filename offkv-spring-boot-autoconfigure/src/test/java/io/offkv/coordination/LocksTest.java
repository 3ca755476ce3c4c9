package io.offkv.coordination;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.offkv.kv.ClientClosedException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.LimitExceededException;
import io.offkv.kv.Txn;
import io.offkv.kv.TxnFailedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What does not depend on the store. The rest is tested on every store. */
@SuppressWarnings("LockNotBeforeTry")
class LocksTest {

    private final String url = "mem://" + UUID.randomUUID();
    private final KvClient client = KvClient.open(url);
    private final Locks locks = Locks.open(client);
    private final Locks others = Locks.open(client);

    @AfterEach
    void close() {
        locks.close();
        others.close();
        client.close();
    }

    @Test
    void isReentrantPerThreadAndPerName() throws Exception {
        FencedLock lock = locks.get("a");
        try (FencedLock.Hold outer = lock.acquire()) {
            try (FencedLock.Hold inner = locks.get("a").acquire()) {
                assertThat(inner.token()).isEqualTo(outer.token());
            }
            assertThat(lock.isHeldByCurrentThread()).isTrue();
            assertThat(elsewhere(lock::tryLock).get()).isFalse();
            assertThat(elsewhere(lock::isHeldByCurrentThread).get()).isFalse();
            assertThatThrownBy(elsewhere(Executors.callable(lock::unlock))::get)
                    .hasCauseInstanceOf(IllegalMonitorStateException.class);
            assertThat(locks.held())
                    .extracting(HeldLock::name, HeldLock::token)
                    .containsExactly(Tuple.tuple("a", outer.token()));
        }
        assertThat(locks.held()).isEmpty();
        assertThatThrownBy(lock::unlock).isExactlyInstanceOf(IllegalMonitorStateException.class);
    }

    @Test
    void closingAHoldTwiceUnlocksOnce() throws Exception {
        FencedLock lock = locks.get("a");
        lock.lock();
        FencedLock.Hold hold = lock.acquire();

        hold.close();
        hold.close();

        assertThat(lock.isHeldByCurrentThread()).isTrue();
    }

    @Test
    void aWriterMayReadButAReaderMayNotWrite() {
        FencedReadWriteLock lock = locks.readWrite("a");
        lock.writeLock().lock();
        lock.readLock().lock();
        lock.writeLock().unlock();
        assertThat(others.get("a").tryLock()).isFalse();
        lock.readLock().unlock();

        lock.readLock().lock();
        assertThatThrownBy(lock.writeLock()::lock).isInstanceOf(IllegalMonitorStateException.class);
        assertThat(lock.readLock().isHeldByCurrentThread()).isTrue();
    }

    @Test
    void aWaitOfNoTimeStillTakesAFreeLock() throws Exception {
        assertThat(locks.get("a").tryLock(0, TimeUnit.SECONDS)).isTrue();
        assertThat(locks.get("b").tryLock(Long.MIN_VALUE, TimeUnit.DAYS)).isTrue();
        assertThat(others.get("a").tryAcquire(Duration.ZERO)).isEmpty();
    }

    @Test
    void closingEndsWaitsAndLosesHolds() throws Exception {
        FencedLock lock = locks.get("a");
        lock.lock();
        CountDownLatch told = new CountDownLatch(1);
        var unused = lock.grant().onLost(told::countDown);
        Future<?> waiter = elsewhere(lock::acquire);

        locks.close();

        assertThatThrownBy(waiter::get).hasCauseInstanceOf(ClientClosedException.class);
        told.await();
        assertThatThrownBy(lock::unlock).isInstanceOf(LockLostException.class);
        assertThatThrownBy(lock::lock).isInstanceOf(ClientClosedException.class);
        assertThat(client.children("/locks")).isEmpty();
    }

    @Test
    void closingTheClientEndsWaits() {
        try (KvClient holder = KvClient.open(url);
                Locks holding = Locks.open(holder)) {
            holding.get("a").lock();
            Future<?> waiter = elsewhere(locks.get("a")::acquire);
            await().until(() -> holder.children("/locks/a").size() == 2);

            client.close();

            assertThatThrownBy(waiter::get).hasCauseInstanceOf(ClientClosedException.class);
        }
    }

    @Test
    void aLockForEachOrderLeavesNothing() {
        for (int order = 0; order < 20_000; order++) {
            FencedLock lock = locks.get("order/" + order);
            lock.lock();
            lock.unlock();
        }

        await().until(() -> locks.lines.size() == 0);
        assertThat(locks.holdings).isEmpty();
        assertThat(client.children("/locks")).isEmpty();
    }

    @Test
    void aProcessThatWasAloneDoesNotPassOneThatCameSince() {
        FencedLock ours = locks.get("a");
        FencedLock theirs = others.get("a");
        for (int round = 0; round < 200; round++) {
            ours.lock();
            ours.unlock();
            theirs.lock();
            assertThat(ours.tryLock()).isFalse();
            theirs.unlock();
        }

        await().until(() -> client.children("/locks").isEmpty());
    }

    @Test
    void theFolderOfACrashedHolderIsSweptAndOthersStay() {
        client.put("/locks/crashed", "");
        others.get("held").lock();
        try (KvClient later = KvClient.open(KvSettings.of(url).withSessionTtl(Duration.ofMillis(500)));
                Locks sweeping = Locks.open(later)) {
            assertThat(sweeping.get("held").tryLock()).isFalse();

            await().atMost(Duration.ofMinutes(1))
                    .until(() -> client.children("/locks").equals(List.of("/locks/held")));
        }
    }

    @Test
    void badNamesAreRefusedWithTheCause() {
        assertThatThrownBy(() -> locks.get(" ")).hasMessage("The lock's name is blank");
        assertThatThrownBy(() -> locks.get("x".repeat(901))).isInstanceOf(LimitExceededException.class);
        assertThat(locks.get("x".repeat(900)).tryLock()).isTrue();
    }

    @Test
    void aKeyInPlaceOfTheFolderIsReported() {
        client.put("/locks", "");
        client.createLeased("/locks/a", "");

        assertThatThrownBy(locks.get("a")::lock)
                .isInstanceOf(TxnFailedException.class)
                .hasMessageContaining("leased");
    }

    @Test
    void drainingAQueueCostsNoReadOfIt() throws Exception {
        int waiters = 200;
        FencedLock first = locks.get("a");
        first.lock();
        AtomicInteger wholeReads = new AtomicInteger();
        AtomicInteger calls = new AtomicInteger();
        client.addObserver(
                (operation, nanos, error) -> (operation.equals("tree") ? wholeReads : calls).incrementAndGet());
        List<Lines> processes = IntStream.range(0, waiters)
                .mapToObj(i -> new Lines(client, "p" + i, true))
                .toList();
        List<Seat> seats = new ArrayList<>();
        for (Lines process : processes) {
            Seat seat = process.join("/locks/a", false);
            seat.answered.get();
            seats.add(seat);
        }
        wholeReads.set(0);
        calls.set(0);

        first.unlock();
        for (Seat seat : seats) {
            seat.granted.get();
            assertThat(seat.leave().get()).isTrue();
        }

        assertThat(wholeReads).hasValue(0);
        // Two reads of one key, the release, and the try at erasing the folder.
        assertThat(calls).hasValueLessThanOrEqualTo(4 * (waiters + 1));
        processes.forEach(Lines::close);
    }

    @Test
    void aGuardDiesWithItsTurnThoughTheTicketLivesOn() throws Exception {
        Seat holder = locks.lines.join("/locks/a", false);
        holder.granted.get();
        List<Seat> together = new CopyOnWriteArrayList<>();
        holder.line.run(() -> IntStream.range(0, 2).forEach(i -> together.add(locks.lines.join("/locks/a", false))));
        await().until(() -> client.children("/locks/a").size() == 2);
        holder.leave().get();
        together.get(0).granted.get();
        Txn late = together.get(0).guard(Txn.begin().put("/data", "late"));

        together.get(0).leave().get();
        together.get(1).granted.get();

        assertThat(together.get(1).token()).isEqualTo(together.get(0).token() + 1);
        assertThatThrownBy(() -> client.commit(late)).isInstanceOf(TxnFailedException.class);
        client.commit(together.get(1).guard(Txn.begin().put("/data", "next")));
        assertThat(client.get("/data").text()).isEqualTo("next");
    }

    private static <T> Future<T> elsewhere(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }
}
