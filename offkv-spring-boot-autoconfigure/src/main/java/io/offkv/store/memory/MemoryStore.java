package io.offkv.store.memory;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.kv.Entry;
import io.offkv.kv.Keys;
import io.offkv.kv.Snapshot;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.FeedSink;
import io.offkv.kv.spi.History;
import io.offkv.kv.spi.Limits;
import io.offkv.kv.spi.Outcome;
import io.offkv.kv.spi.Prefix;
import io.offkv.kv.spi.Step;
import io.offkv.kv.spi.Store;
import io.offkv.kv.spi.StoreLease;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One client's view of a {@link MemoryServer}, under its prefix. */
final class MemoryStore implements Store, History {

    private final MemoryServer server;
    private final Prefix prefix;

    MemoryStore(MemoryServer server, Prefix prefix) {
        this.server = server;
        this.prefix = prefix;
    }

    /** The strictest, so that what passes a test here passes on every store. */
    @Override
    public Limits limits() {
        return Limits.PORTABLE;
    }

    @Override
    public CompletableFuture<?> ping(Call call) {
        return completedFuture(this);
    }

    @Override
    public CompletableFuture<Optional<Entry>> get(String key, Call call) {
        return completedFuture(server.state().find(prefix.pathOf(key)).map(this::withoutPrefix));
    }

    @Override
    public CompletableFuture<Optional<Entry>> get(String key, long revision, Call call) {
        return completedFuture(server.stateAt(revision).find(prefix.pathOf(key)).map(this::withoutPrefix));
    }

    @Override
    public CompletableFuture<Optional<List<String>>> children(String key, Call call) {
        Snapshot state = server.state();
        String path = prefix.pathOf(key);
        return completedFuture(
                path.equals(Keys.ROOT) || state.find(path).isPresent()
                        ? Optional.of(
                                state.children(path).stream().map(prefix::keyOf).toList())
                        : Optional.empty());
    }

    @Override
    public CompletableFuture<Snapshot> tree(String key, Call call) {
        return completedFuture(subtrees(server.state(), List.of(key)));
    }

    @Override
    public CompletableFuture<Snapshot> tree(String key, long revision, Call call) {
        return completedFuture(subtrees(server.stateAt(revision), List.of(key)));
    }

    @Override
    public CompletableFuture<Outcome> commit(List<Step> steps, @Nullable StoreLease lease, Call call) {
        return completedFuture(server.commit(steps, prefix, (MemoryServer.MemoryLease) lease));
    }

    @Override
    public CompletableFuture<Boolean> eraseIfEmpty(String key, Call call) {
        return completedFuture(server.eraseIfEmpty(prefix.pathOf(key)));
    }

    @Override
    public Feed watch(List<String> keys, FeedSink sink) {
        synchronized (server) {
            sink.snapshot(subtrees(server.state(), keys));
            return follow(keys, server.state().revision(), sink);
        }
    }

    @Override
    public Feed replay(String key, long revision, FeedSink sink) {
        return follow(List.of(key), revision, sink);
    }

    @Override
    public CompletableFuture<StoreLease> grant(Duration ttl, Call call) {
        return completedFuture(server.new MemoryLease(ttl));
    }

    @Override
    public Optional<History> history() {
        return Optional.of(this);
    }

    @Override
    public void close() {}

    private Feed follow(List<String> keys, long after, FeedSink sink) {
        List<String> paths = keys.stream().map(prefix::pathOf).toList();
        return server.follow(after, revision -> {
            List<Entry> written = revision.written().stream()
                    .filter(entry -> Keys.isWithinAny(entry.key(), paths))
                    .map(this::withoutPrefix)
                    .toList();
            List<String> erased = revision.erased().stream()
                    .filter(path -> Keys.isWithinAny(path, paths))
                    .map(prefix::keyOf)
                    .toList();
            if (!written.isEmpty() || !erased.isEmpty()) {
                sink.changed(revision.state().revision(), written, erased);
            }
        });
    }

    private Snapshot subtrees(Snapshot state, List<String> keys) {
        List<Entry> entries = keys.stream()
                .map(prefix::pathOf)
                .flatMap(path -> Stream.concat(state.find(path).stream(), state.below(path).values().stream()))
                .map(this::withoutPrefix)
                .toList();
        return Snapshot.of(state.revision(), entries);
    }

    private Entry withoutPrefix(Entry entry) {
        return prefix.path().isEmpty()
                ? entry
                : new Entry(
                        prefix.keyOf(entry.key()),
                        entry.value(),
                        entry.version(),
                        entry.createdVersion(),
                        entry.isLeased());
    }
}
