package io.offkv.store.etcd;

import io.etcd.jetcd.api.Event;
import io.etcd.jetcd.api.WatchResponse;
import io.offkv.kv.KvException;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.Snapshot;
import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.FeedSink;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows subtrees with one watcher, over the least range that covers them all. A transaction then arrives whole and
 * needs no read, at the price of the events between the subtrees. Lives on the event thread.
 */
final class CoveringFeed implements Feed, Watcher.Listener {

    private static final long NOISE_WINDOW_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long NOISE_LIMIT_BYTES = 1024 * 1024;

    /** What an event counts for beside its size. */
    private static final int EVENT_BYTES = 1024;

    /** What to do when one range will not do. The feed is closed first. */
    interface Fallback {
        void refused();

        void tooNoisy();
    }

    private final Subtrees subtrees;
    private final FeedSink sink;
    private final Fallback fallback;
    private final Watcher watcher;
    private final List<Event> early = new ArrayList<>();
    private @Nullable Snapshot unreported;
    private long watchedAfter = -1;
    private long snapshotRevision = -1;
    private long noiseSince = System.nanoTime();
    private long noiseBytes;

    CoveringFeed(WatchHub hub, Subtrees subtrees, FeedSink sink, Fallback fallback) {
        this.subtrees = subtrees;
        this.sink = sink;
        this.fallback = fallback;
        this.watcher = hub.watch(Range.covering(subtrees.ranges()), this);
        read();
    }

    private void read() {
        subtrees.read(
                snapshot -> {
                    unreported = snapshot;
                    beginIfReady();
                },
                error -> {
                    if (!watcher.isClosed()) {
                        close();
                        sink.failed(error);
                    }
                });
    }

    @Override
    public void created(long revision) {
        watchedAfter = revision;
        beginIfReady();
    }

    /** The watch and the read go out together. If a write got between them, the read is made again. */
    private void beginIfReady() {
        Snapshot snapshot = unreported;
        if (snapshot == null || watchedAfter < 0 || watcher.isClosed()) {
            return;
        }
        unreported = null;
        if (snapshot.revision() < watchedAfter) {
            read();
            return;
        }
        snapshotRevision = snapshot.revision();
        sink.snapshot(snapshot);
        subtrees.report(early, snapshotRevision, sink);
        early.clear();
    }

    @Override
    public void received(WatchResponse response) {
        if (snapshotRevision < 0) {
            early.addAll(response.getEventsList());
        } else {
            subtrees.report(response.getEventsList(), snapshotRevision, sink);
        }
        if (addNoise(response.getEventsList()) > NOISE_LIMIT_BYTES) {
            close();
            fallback.tooNoisy();
        }
    }

    private long addNoise(List<Event> events) {
        long now = System.nanoTime();
        if (now - noiseSince > NOISE_WINDOW_NANOS) {
            noiseSince = now;
            noiseBytes = 0;
        }
        for (Event event : events) {
            if (!subtrees.contains(event)) {
                noiseBytes += EVENT_BYTES + (long) event.getSerializedSize();
            }
        }
        return noiseBytes;
    }

    @Override
    public void failed(KvException error) {
        if (error instanceof PermissionDeniedException) {
            fallback.refused();
        } else {
            sink.failed(LiveFeed.recoverable(error));
        }
    }

    @Override
    public void close() {
        watcher.close();
    }
}
