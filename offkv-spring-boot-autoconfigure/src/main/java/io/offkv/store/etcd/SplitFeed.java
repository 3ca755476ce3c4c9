package io.offkv.store.etcd;

import io.etcd.jetcd.api.WatchResponse;
import io.offkv.kv.KvException;
import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.FeedSink;
import java.util.List;

/**
 * Follows subtrees with a watcher for each of their ranges. etcd does not order events across watchers, so they only
 * say when to read again. Lives on the event thread.
 */
final class SplitFeed implements Feed, Watcher.Listener {

    private final Subtrees subtrees;
    private final FeedSink sink;
    private final Runnable onChange;
    private final List<Watcher> watchers;
    private int created;
    private long newestEvent;
    private long reported;
    private boolean reading;
    private boolean closed;

    /** {@code onChange} runs before each read but the first, and may close this feed. */
    SplitFeed(WatchHub hub, Subtrees subtrees, FeedSink sink, Runnable onChange) {
        this.subtrees = subtrees;
        this.sink = sink;
        this.onChange = onChange;
        this.watchers =
                subtrees.ranges().stream().map(range -> hub.watch(range, this)).toList();
    }

    @Override
    public void created(long revision) {
        if (++created == watchers.size()) {
            read();
        }
    }

    @Override
    public void received(WatchResponse response) {
        response.getEventsList()
                .forEach(event ->
                        newestEvent = Math.max(newestEvent, event.getKv().getModRevision()));
        readIfBehind();
    }

    private void readIfBehind() {
        if (created == watchers.size() && !reading && newestEvent > reported) {
            onChange.run();
            if (!closed) {
                read();
            }
        }
    }

    private void read() {
        reading = true;
        subtrees.read(
                snapshot -> {
                    reading = false;
                    if (!closed) {
                        reported = snapshot.revision();
                        sink.snapshot(snapshot);
                        readIfBehind();
                    }
                },
                this::failed);
    }

    @Override
    public void failed(KvException error) {
        if (!closed) {
            close();
            sink.failed(LiveFeed.recoverable(error));
        }
    }

    @Override
    public void close() {
        closed = true;
        watchers.forEach(Watcher::close);
    }
}
