package io.offkv.store.postgres;

import io.offkv.kv.Entry;
import io.offkv.kv.Keys;
import io.offkv.kv.KvException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.FeedSink;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/** One feed, and how far it has got. */
final class Subscription implements Feed {

    final List<String> keys;

    private final FeedSink sink;
    private final Set<Subscription> open;
    private volatile long revision;
    private volatile boolean following;

    /** Of the snapshot that this began with. A replay has none. */
    private OptionalLong incarnation = OptionalLong.empty();

    Subscription(List<String> keys, long revision, FeedSink sink, Set<Subscription> open) {
        this.keys = keys;
        this.revision = revision;
        this.sink = sink;
        this.open = open;
    }

    long revision() {
        return revision;
    }

    boolean isOpen() {
        return open.contains(this);
    }

    /** Whether it has caught up once, and so takes part in the shared reads. */
    boolean isFollowing() {
        return following;
    }

    void follow() {
        following = true;
    }

    synchronized void start(Queries.Trees trees) {
        revision = trees.position().revision();
        incarnation = OptionalLong.of(trees.position().incarnation());
        if (isOpen()) {
            sink.snapshot(trees.snapshot());
        }
    }

    /** Pages may overlap and overtake each other. {@code reached} is where this stood before the page was read. */
    synchronized void take(Queries.Page page, long reached) {
        KvException fault = page.position().faultOf(reached);
        if (incarnation.isPresent()
                && (fault != null || incarnation.getAsLong() != page.position().incarnation())) {
            fault = new StoreUnavailableException(
                    "the database was compacted, restarted or restored, so the watch starts again from a snapshot");
        }
        if (fault != null) {
            fail(fault);
            return;
        }
        page.revisions().tailMap(revision, false).forEach(this::report);
        revision = Math.max(revision, page.end());
    }

    private void report(long number, Queries.Revision change) {
        List<Entry> written = change.written().stream()
                .filter(entry -> Keys.isWithinAny(entry.key(), keys))
                .toList();
        List<String> erased = change.erased().stream()
                .filter(key -> Keys.isWithinAny(key, keys))
                .toList();
        if (isOpen() && !(written.isEmpty() && erased.isEmpty())) {
            sink.changed(number, written, erased);
        }
    }

    synchronized void fail(KvException error) {
        if (open.remove(this)) {
            sink.failed(error);
        }
    }

    @Override
    public void close() {
        open.remove(this);
    }
}
