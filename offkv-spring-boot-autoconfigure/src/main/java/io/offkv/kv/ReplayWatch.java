package io.offkv.kv;

import static java.util.Objects.requireNonNull;

import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.FeedSink;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.History;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A watch that shows every revision. A listener that is far behind is served from the store's history, not a queue. */
final class ReplayWatch extends RecoveringWatch {

    private static final int MAX_QUEUED = 1024;

    private final History history;
    private final String key;
    private final long from;
    private final Queue<WatchEvent> queued = new ArrayDeque<>();
    private volatile @Nullable Snapshot latest;

    ReplayWatch(Engine engine, String key, long from, WatchListener listener) {
        super(engine, List.of(key), listener);
        this.history = engine.history();
        this.key = key;
        this.from = from;
    }

    @Override
    Feed open(FeedSink sink) {
        Snapshot reached = latest;
        // Reading the revision reached so far shows that the store is back, even if nothing has changed since.
        long revision = reached == null ? from : reached.revision();
        Call call = Call.async(engine.settings.timeout());
        CompletableFuture<Snapshot> base = reached == null
                ? history.tree(key, revision, call)
                : engine.store.ping(call).thenApply(alive -> reached);
        CompletableFuture<Feed> feed = base.thenApply(snapshot -> {
            sink.snapshot(snapshot);
            return history.replay(key, revision, sink);
        });
        Futures.onDone(feed, open -> {}, error -> sink.failed(Futures.toKvException(error)));
        return () -> Futures.onDone(feed, Feed::close, neverOpened -> {});
    }

    @Override
    void takeSnapshot(Snapshot snapshot) {
        if (latest == null) {
            latest = snapshot.with(from, List.of(), List.of());
            queued.add(new WatchEvent(latest, Diff.between(Snapshot.EMPTY, snapshot)));
        }
    }

    @Override
    boolean takeChange(long revision, Collection<Entry> written, Collection<String> erased) {
        if (queued.size() >= MAX_QUEUED) {
            return false;
        }
        Snapshot before = requireNonNull(latest);
        Snapshot after = before.with(revision, written, erased);
        Set<String> touched = new TreeSet<>(erased);
        written.forEach(entry -> touched.add(entry.key()));
        List<Change> changes = Diff.among(touched, before, after);
        if (!changes.isEmpty()) {
            queued.add(new WatchEvent(after, changes));
        }
        latest = after;
        return true;
    }

    @Override
    boolean hasEvent() {
        return !queued.isEmpty();
    }

    @Override
    WatchEvent nextEvent() {
        return queued.remove();
    }
}
