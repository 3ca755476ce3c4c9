package io.offkv.store.etcd;

import io.etcd.jetcd.api.Event;
import io.etcd.jetcd.api.WatchResponse;
import io.offkv.kv.KvException;
import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.FeedSink;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reports every revision after a given one. Only a single watcher gives them in order, so it covers the subtree. */
final class ReplayFeed implements Feed, Watcher.Listener {

    private final EventThread thread;
    private final Subtrees subtrees;
    private final FeedSink sink;
    private @Nullable Watcher watcher;
    private boolean closed;
    private long reached;

    ReplayFeed(EventThread thread, Subtrees subtrees, long revision, FeedSink sink) {
        this.thread = thread;
        this.subtrees = subtrees;
        this.reached = revision;
        this.sink = sink;
    }

    /**
     * Waits for a read at the revision. A watch alone would sit silent on a revision that a restored store has not
     * reached, and would lose the erasures of the revision at which the store was compacted.
     */
    Feed startAfter(CompletableFuture<?> readAtRevision, WatchHub hub) {
        thread.onDone(
                readAtRevision,
                kept -> {
                    if (!closed) {
                        watcher = hub.watchAfter(Range.covering(subtrees.ranges()), reached, this);
                    }
                },
                sink::failed);
        return this;
    }

    @Override
    public void created(long revision) {}

    @Override
    public void received(WatchResponse response) {
        List<Event> events = response.getEventsList();
        subtrees.report(events, reached, sink);
        if (events.isEmpty() && response.getHeader().getRevision() > reached) {
            // Keeps the place of a quiet subtree ahead of compaction.
            reached = response.getHeader().getRevision();
            sink.changed(reached, List.of(), List.of());
        }
    }

    @Override
    public void failed(KvException error) {
        sink.failed(error);
    }

    @Override
    public void close() {
        thread.execute(() -> {
            closed = true;
            if (watcher != null) {
                watcher.close();
            }
        });
    }
}
