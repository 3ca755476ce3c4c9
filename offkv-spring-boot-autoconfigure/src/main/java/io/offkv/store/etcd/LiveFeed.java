package io.offkv.store.etcd;

import io.offkv.kv.CompactedException;
import io.offkv.kv.KvException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.FeedSink;
import java.util.concurrent.TimeUnit;

/** Follows the present state of some subtrees: with a {@link CoveringFeed} where it can, else a {@link SplitFeed}. */
final class LiveFeed implements Feed, CoveringFeed.Fallback {

    /** Noise is often a burst, such as another app's import, so the covering range is tried again after this long. */
    private static final long NOISE_REMEMBERED_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final WatchHub hub;
    private final EventThread thread;
    private final Subtrees subtrees;
    private final FeedSink sink;
    private Feed current = () -> {};

    private LiveFeed(WatchHub hub, EventThread thread, Subtrees subtrees, FeedSink sink) {
        this.hub = hub;
        this.thread = thread;
        this.subtrees = subtrees;
        this.sink = sink;
    }

    static Feed open(WatchHub hub, EventThread thread, Subtrees subtrees, FeedSink sink) {
        LiveFeed feed = new LiveFeed(hub, thread, subtrees, sink);
        thread.execute(feed::cover);
        return feed;
    }

    /** A feed of the present that fell behind a compaction only has to start again. */
    static KvException recoverable(KvException error) {
        return error instanceof CompactedException
                ? new StoreUnavailableException("the watch fell behind a compaction")
                : error;
    }

    private void cover() {
        current.close();
        current = new CoveringFeed(hub, subtrees, sink, this);
    }

    @Override
    public void refused() {
        current = new SplitFeed(hub, subtrees, sink, () -> {});
    }

    @Override
    public void tooNoisy() {
        long since = System.nanoTime();
        current = new SplitFeed(hub, subtrees, sink, () -> {
            if (System.nanoTime() - since > NOISE_REMEMBERED_NANOS) {
                cover();
            }
        });
    }

    @Override
    public void close() {
        thread.execute(() -> current.close());
    }
}
