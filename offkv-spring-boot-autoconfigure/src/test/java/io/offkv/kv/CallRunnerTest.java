package io.offkv.kv;

import static io.offkv.kv.ScriptedStore.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.kv.spi.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CallRunnerTest {

    private final ScriptedStore store = new ScriptedStore();

    @Test
    void triesAgainOnlyWhatCertainlyDidNotHappen() throws InterruptedException {
        try (KvClient kv = store.client(settings -> settings)) {
            CompletableFuture<Long> write = kv.async().set("/a", "x");
            next(store.commits).completeExceptionally(new StoreUnavailableException("not sent"));
            next(store.commits).completeExceptionally(new OutcomeUnknownException("sent"));

            assertThatThrownBy(write::join).hasCauseInstanceOf(OutcomeUnknownException.class);
            assertThat(store.commits).isEmpty();
        }
    }

    @Test
    void aSilentStoreLeavesAWriteUnknownAndAReadUnavailable() {
        try (KvClient kv = store.client(settings -> settings.withTimeout(Duration.ofSeconds(1)))) {
            CompletableFuture<Entry> read = kv.async().get("/a");

            assertThatThrownBy(() -> kv.set("/a", "x")).isInstanceOf(OutcomeUnknownException.class);
            assertThatThrownBy(read::join).hasCauseInstanceOf(StoreUnavailableException.class);
        }
    }

    @Test
    void refusesCallsPastTheLimitAndEndsTheRestOnClose() {
        KvClient kv = store.client(settings -> settings.withTimeout(Duration.ofMinutes(5)));
        CompletableFuture<Long> write = kv.async().set("/a", "x");
        List<CompletableFuture<Entry>> reads = IntStream.range(1, CallRunner.MAX_PENDING)
                .mapToObj(i -> kv.async().get("/a"))
                .toList();

        assertThatThrownBy(() -> kv.get("/a")).isInstanceOf(LimitExceededException.class);
        kv.close();
        assertThatThrownBy(write::join).hasCauseInstanceOf(OutcomeUnknownException.class);
        assertThatThrownBy(reads.get(0)::join).hasCauseInstanceOf(ClientClosedException.class);
    }

    @Test
    void backoffGrowsToACapWithJitter() {
        assertThat(Backoff.nanosAfter(1)).isBetween(5_000_000L, 10_000_000L);
        assertThat(IntStream.range(8, 200).mapToObj(Backoff::nanosAfter).distinct())
                .hasSizeGreaterThan(100)
                .allSatisfy(pause -> assertThat(pause).isBetween(500_000_000L, 1_000_000_000L));
    }
}
