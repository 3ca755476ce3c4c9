package io.offkv.kv;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.FeedSink;
import io.offkv.kv.spi.Limits;
import io.offkv.kv.spi.Outcome;
import io.offkv.kv.spi.Step;
import io.offkv.kv.spi.Store;
import io.offkv.kv.spi.StoreLease;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** A store that answers only when a test makes it, for the client's own logic. */
final class ScriptedStore implements Store, StoreLease {

    final BlockingQueue<CompletableFuture<Outcome>> commits = new LinkedBlockingQueue<>();
    final BlockingQueue<CompletableFuture<Boolean>> renewals = new LinkedBlockingQueue<>();
    final BlockingQueue<FeedSink> feeds = new LinkedBlockingQueue<>();
    final AtomicInteger revocations = new AtomicInteger();
    private Duration ttl;

    KvClient client(UnaryOperator<KvSettings> settings) {
        return new BlockingClient(new Engine(settings.apply(KvSettings.of("scripted://store")), "Scripted", this));
    }

    static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
        return requireNonNull(queue.poll(60, TimeUnit.SECONDS));
    }

    private static <T> CompletableFuture<T> enqueue(BlockingQueue<CompletableFuture<T>> queue) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        queue.add(answer);
        return answer;
    }

    @Override
    public Limits limits() {
        return Limits.PORTABLE;
    }

    @Override
    public CompletableFuture<?> ping(Call call) {
        return new CompletableFuture<>();
    }

    @Override
    public CompletableFuture<Optional<Entry>> get(String key, Call call) {
        return new CompletableFuture<>();
    }

    @Override
    public CompletableFuture<Optional<List<String>>> children(String key, Call call) {
        return new CompletableFuture<>();
    }

    @Override
    public CompletableFuture<Snapshot> tree(String key, Call call) {
        return new CompletableFuture<>();
    }

    @Override
    public CompletableFuture<Outcome> commit(List<Step> steps, StoreLease lease, Call call) {
        return enqueue(commits);
    }

    @Override
    public CompletableFuture<Boolean> eraseIfEmpty(String key, Call call) {
        return new CompletableFuture<>();
    }

    @Override
    public Feed watch(List<String> keys, FeedSink sink) {
        feeds.add(sink);
        return () -> {};
    }

    @Override
    public CompletableFuture<StoreLease> grant(Duration ttl, Call call) {
        this.ttl = ttl;
        return completedFuture(this);
    }

    @Override
    public Duration ttl() {
        return ttl;
    }

    @Override
    public CompletableFuture<Boolean> renew(Call call) {
        return enqueue(renewals);
    }

    @Override
    public CompletableFuture<?> revoke(Call call) {
        return completedFuture(revocations.incrementAndGet());
    }

    @Override
    public void close() {}
}
