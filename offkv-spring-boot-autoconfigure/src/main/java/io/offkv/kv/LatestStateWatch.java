package io.offkv.kv;

import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.FeedSink;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A watch that keeps only the newest state for a listener that is behind, so it never queues. */
final class LatestStateWatch extends RecoveringWatch {

    private final List<String> keys;
    private @Nullable Snapshot delivered;
    private Snapshot latest = Snapshot.EMPTY;
    private boolean fresh;

    /** The keys in which {@code latest} may differ from {@code delivered}; null if any may. */
    private @Nullable Set<String> suspects;

    LatestStateWatch(Engine engine, List<String> keys, WatchListener listener) {
        super(engine, keys, listener);
        this.keys = keys;
    }

    @Override
    Feed open(FeedSink sink) {
        return engine.store.watch(keys, sink);
    }

    @Override
    void takeSnapshot(Snapshot snapshot) {
        latest = snapshot;
        suspects = null;
        fresh = true;
    }

    @Override
    boolean takeChange(long revision, Collection<Entry> written, Collection<String> erased) {
        latest = latest.with(revision, written, erased);
        fresh = true;
        if (suspects != null) {
            suspects.addAll(erased);
            for (Entry entry : written) {
                suspects.add(entry.key());
            }
            // Keys that come and go behind a stalled listener must not pile up.
            if (suspects.size() > latest.size() + 1024) {
                suspects = null;
            }
        }
        return true;
    }

    @Override
    boolean hasEvent() {
        return fresh;
    }

    @Override
    @Nullable
    WatchEvent nextEvent() {
        boolean first = delivered == null;
        Snapshot before = delivered == null ? Snapshot.EMPTY : delivered;
        List<Change> changes = suspects == null ? Diff.between(before, latest) : Diff.among(suspects, before, latest);
        delivered = latest;
        suspects = new TreeSet<>();
        fresh = false;
        return first || !changes.isEmpty() ? new WatchEvent(latest, changes) : null;
    }
}
