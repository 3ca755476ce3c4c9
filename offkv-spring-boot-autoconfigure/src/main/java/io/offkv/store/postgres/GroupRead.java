package io.offkv.store.postgres;

import io.offkv.kv.Entry;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** Answers the gets that are waiting for a connection with one query, so that a few connections serve many callers. */
final class GroupRead {

    /** Each value can have a megabyte. */
    private static final int MAX_KEYS = 16;

    private record Get(String key, CompletableFuture<Optional<Entry>> found) {}

    private final Queries queries;
    private final Lane lane;
    private final Duration timeout;
    private final Queue<Get> waiting = new ArrayDeque<>();

    /** Whether a query that has yet to take its keys is in the lane. */
    private boolean queued;

    GroupRead(Queries queries, Lane lane, Duration timeout) {
        this.queries = queries;
        this.lane = lane;
        this.timeout = timeout;
    }

    CompletableFuture<Optional<Entry>> get(String key, Call call) {
        if (call.mayBlock() && lane.isIdle()) {
            return lane.run(call, session -> queries.get(session, key));
        }
        Get get = new Get(key, new CompletableFuture<>());
        synchronized (this) {
            waiting.add(get);
        }
        queueIfDue();
        return get.found;
    }

    private void queueIfDue() {
        synchronized (this) {
            if (queued || waiting.isEmpty()) {
                return;
            }
            queued = true;
        }
        List<Get> group = new ArrayList<>();
        Futures.onDone(
                lane.run(Call.async(timeout), session -> read(session, group)),
                found -> group.forEach(get -> get.found.complete(Optional.ofNullable(found.get(get.key)))),
                error -> {
                    // If it never got a connection, neither would those that still wait.
                    if (group.isEmpty()) {
                        take(Integer.MAX_VALUE, group);
                    }
                    group.forEach(get -> get.found.completeExceptionally(error));
                });
    }

    private Map<String, Entry> read(Session session, List<Get> group) throws SQLException {
        take(MAX_KEYS, group);
        queueIfDue();
        return queries.getAll(session, group.stream().map(Get::key).toList());
    }

    private synchronized void take(int most, List<Get> group) {
        while (group.size() < most && !waiting.isEmpty()) {
            group.add(waiting.remove());
        }
        queued = false;
    }
}
