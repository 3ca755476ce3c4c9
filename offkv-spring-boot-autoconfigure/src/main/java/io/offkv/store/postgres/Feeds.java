package io.offkv.store.postgres;

import io.offkv.kv.Keys;
import io.offkv.kv.KvException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.FeedSink;
import io.offkv.kv.spi.Futures;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** All of a client's feeds. Each starts on its own, and from then on one read of the history serves them all. */
final class Feeds {

    private static final int MAX_KEYS_IN_A_QUERY = 64;

    private final Queries queries;
    private final Lane reads;
    private final Duration timeout;
    private final Set<Subscription> open = ConcurrentHashMap.newKeySet();
    private final AtomicLong rounds = new AtomicLong();

    Feeds(Queries queries, Lane reads, Duration timeout) {
        this.queries = queries;
        this.reads = reads;
        this.timeout = timeout;
    }

    Feed watch(List<String> keys, FeedSink sink) {
        Subscription feed = new Subscription(keys, 0, sink, open);
        return start(feed, session -> {
            feed.start(queries.trees(session, keys));
            return feed;
        });
    }

    Feed replay(String key, long revision, FeedSink sink) {
        Subscription feed = new Subscription(List.of(key), revision, sink, open);
        return start(feed, session -> catchUp(session, feed));
    }

    private Feed start(Subscription feed, Session.Work<?> firstRead) {
        open.add(feed);
        CompletableFuture<Subscription> started = reads.run(Call.async(timeout), session -> {
            if (feed.isOpen()) {
                long before = rounds.get();
                firstRead.run(session);
                feed.follow();
                // A round that began meanwhile may have used up the notification of a change that the read missed.
                if (rounds.get() != before) {
                    catchUp(session, feed);
                }
            }
            return feed;
        });
        Futures.onDone(started, following -> {}, error -> feed.fail(Futures.toKvException(error)));
        return feed;
    }

    /** Takes every feed a page further. */
    Queries.Page round(Session session) throws SQLException {
        rounds.incrementAndGet();
        return advance(session, open.stream().filter(Subscription::isFollowing).toList());
    }

    private Subscription catchUp(Session session, Subscription feed) throws SQLException {
        boolean behind = true;
        while (behind && feed.isOpen()) {
            behind = !advance(session, List.of(feed)).isLast();
        }
        return feed;
    }

    private Queries.Page advance(Session session, List<Subscription> feeds) throws SQLException {
        long[] reached = feeds.stream().mapToLong(Subscription::revision).toArray();
        Queries.Page page = queries.changes(
                session, keysCovering(feeds), Arrays.stream(reached).min().orElse(Long.MAX_VALUE / 2));
        for (int i = 0; i < reached.length; i++) {
            feeds.get(i).take(page, reached[i]);
        }
        return page;
    }

    /** Sending a long list for each change costs more than reading, and dropping, the changes of its siblings. */
    private static Set<String> keysCovering(List<Subscription> feeds) {
        Set<String> keys = feeds.stream().flatMap(feed -> feed.keys.stream()).collect(Collectors.toSet());
        while (keys.size() > MAX_KEYS_IN_A_QUERY) {
            Map<String, List<String>> families = keys.stream().collect(Collectors.groupingBy(Keys::parent));
            boolean anySiblings = families.size() < keys.size();
            keys = families.entrySet().stream()
                    .map(family -> anySiblings && family.getValue().size() == 1
                            ? family.getValue().get(0)
                            : family.getKey())
                    .collect(Collectors.toSet());
        }
        return keys;
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    void failAll(KvException error) {
        List.copyOf(open).forEach(feed -> feed.fail(error));
    }
}
