package io.offkv.kv;

import static io.offkv.kv.ScriptedStore.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.offkv.kv.spi.Outcome;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RenewedLeaseTest {

    private final ScriptedStore store = new ScriptedStore();

    private KvClient client(Duration ttl) {
        return store.client(settings -> settings.withSessionTtl(ttl));
    }

    @Test
    void endsByTheClockWhenRenewalsHangAndALateAnswerDoesNotReviveIt() throws InterruptedException {
        try (KvClient kv = client(Duration.ofSeconds(2))) {
            Lease lease = kv.lease();
            CompletableFuture<Boolean> renewal = next(store.renewals);

            assertThat(lease.onEnd(() -> {})).succeedsWithin(Duration.ofSeconds(60));
            renewal.complete(true);

            assertThat(lease.isValid()).isFalse();
            assertThat(kv.lease()).isNotSameAs(lease);
            await().until(() -> store.revocations.get() > 0);
        }
    }

    @Test
    void theDeadlineCountsFromWhenTheRenewalWasSent() throws InterruptedException {
        try (KvClient kv = client(Duration.ofSeconds(4))) {
            Lease lease = kv.lease();
            CompletableFuture<Boolean> slow = next(store.renewals);
            long sentBy = System.nanoTime();
            next(store.renewals);
            slow.complete(true);

            Duration sinceSent = Duration.ofNanos(System.nanoTime() - sentBy);
            assertThat(lease.remaining()).isLessThan(lease.ttl().minus(sinceSent));
        }
    }

    @Test
    void endsAtOnceWhenTheStoreNoLongerHasIt() throws InterruptedException {
        try (KvClient kv = client(Duration.ofSeconds(2))) {
            Lease lease = kv.lease();
            next(store.renewals).complete(false);

            await().until(() -> !lease.isValid());
            assertThat(kv.status().lease()).isNull();
        }
    }

    @Test
    void aLeasedCreateMovesOnToANewLease() throws InterruptedException {
        try (KvClient kv = client(Duration.ofMinutes(1))) {
            Lease first = kv.lease();
            CompletableFuture<Long> create = kv.async().createLeased("/a", "x");
            next(store.commits).completeExceptionally(new LeaseLostException());
            next(store.commits).complete(new Outcome.Applied(7));

            assertThat(create.join()).isEqualTo(7);
            assertThat(first.isValid()).isFalse();
        }
    }
}
