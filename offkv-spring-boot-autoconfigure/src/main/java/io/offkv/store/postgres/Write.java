package io.offkv.store.postgres;

import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Outcome;
import io.offkv.kv.spi.Step;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One transaction on its way to the server. With {@code ifEmpty}, its one step erases only a key with no children. */
record Write(List<Step> steps, boolean ifEmpty, @Nullable String lease, Call call, CompletableFuture<Outcome> outcome) {

    Write(List<Step> steps, boolean ifEmpty, @Nullable String lease, Call call) {
        this(steps, ifEmpty, lease, call, new CompletableFuture<>());
    }

    void fail(RuntimeException error) {
        outcome.completeExceptionally(error);
    }
}
