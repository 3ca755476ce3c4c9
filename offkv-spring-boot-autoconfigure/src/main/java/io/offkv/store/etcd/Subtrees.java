package io.offkv.store.etcd;

import io.etcd.jetcd.api.Event;
import io.offkv.kv.Entry;
import io.offkv.kv.KvException;
import io.offkv.kv.Snapshot;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.FeedSink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What a feed follows: some subtrees, as ranges of etcd's keys. */
final class Subtrees {

    private final List<String> keys;
    private final KeySpace space;
    private final Link link;
    private final Duration timeout;
    private final List<Range> ranges;

    Subtrees(List<String> keys, KeySpace space, Link link, Duration timeout) {
        this.keys = keys;
        this.space = space;
        this.link = link;
        this.timeout = timeout;
        this.ranges = space.subtrees(keys);
    }

    List<Range> ranges() {
        return ranges;
    }

    /** Reads the present state, and answers on the event thread. */
    void read(Consumer<Snapshot> onSnapshot, Consumer<KvException> onError) {
        link.thread()
                .onDone(TreeRead.of(keys, space, new PagedRead(link, 0, Call.async(timeout))), onSnapshot, onError);
    }

    boolean contains(Event event) {
        for (Range range : ranges) {
            if (range.contains(event.getKv().getKey())) {
                return true;
            }
        }
        return false;
    }

    /** Tells the sink of the events in these subtrees that are newer than {@code after}, a revision at a time. */
    void report(List<Event> events, long after, FeedSink sink) {
        int next = 0;
        while (next < events.size()) {
            int first = next;
            long revision = events.get(first).getKv().getModRevision();
            while (next < events.size() && events.get(next).getKv().getModRevision() == revision) {
                next++;
            }
            if (revision > after) {
                reportRevision(revision, events.subList(first, next), sink);
            }
        }
    }

    private void reportRevision(long revision, List<Event> events, FeedSink sink) {
        List<Entry> written = new ArrayList<>();
        List<String> erased = new ArrayList<>();
        for (Event event : events) {
            String key = contains(event) ? space.keyOf(event.getKv().getKey()) : null;
            if (key == null) {
                continue;
            }
            if (event.getType() == Event.EventType.DELETE) {
                erased.add(key);
            } else {
                written.add(KeySpace.entry(key, event.getKv()));
            }
        }
        if (!written.isEmpty() || !erased.isEmpty()) {
            sink.changed(revision, written, erased);
        }
    }
}
