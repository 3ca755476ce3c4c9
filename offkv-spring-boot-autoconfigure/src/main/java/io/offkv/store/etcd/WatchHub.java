package io.offkv.store.etcd;

import io.etcd.jetcd.api.WatchCreateRequest;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.spi.Call;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Puts a client's watchers on one shared stream. A stream keeps the token that it was opened with, so each new token
 * gets a new stream for the watchers to come. Lives on the event thread.
 */
final class WatchHub {

    private final Link link;
    private final EventThread thread;
    private final Map<Connection, Deque<WatchStream>> streams = new HashMap<>();

    WatchHub(Link link) {
        this.link = link;
        this.thread = link.thread();
    }

    /** From the present. Unlike a watch from a revision just read, it is not left to etcd's catch-up every 100 ms. */
    Watcher watch(Range range, Watcher.Listener listener) {
        return open(new Watcher(request(range).build(), listener));
    }

    /** From a revision. Only etcd's periodic progress reports are asked for, since requested ones can overtake events. */
    Watcher watchAfter(Range range, long revision, Watcher.Listener listener) {
        return open(new Watcher(
                request(range)
                        .setStartRevision(revision + 1)
                        .setProgressNotify(true)
                        .build(),
                listener));
    }

    private static WatchCreateRequest.Builder request(Range range) {
        return WatchCreateRequest.newBuilder().setKey(range.start()).setRangeEnd(range.end());
    }

    private Watcher open(Watcher watcher) {
        CompletableFuture<Runnable> signedIn = link.connection()
                .thenCompose(
                        connection -> connection.token().thenApply(token -> () -> add(watcher, connection, token)));
        thread.onDone(signedIn, Runnable::run, watcher::fail);
        return watcher;
    }

    private void add(Watcher watcher, Connection connection, String token) {
        if (watcher.isClosed()) {
            return;
        }
        Deque<WatchStream> open = streamsOf(connection);
        WatchStream newest = open.peekLast();
        if (newest == null || !newest.isOpenWith(token)) {
            open.forEach(WatchStream::drain);
            open.removeIf(WatchStream::hasEnded);
            newest = new WatchStream(connection, token, thread, refused -> refused(refused, connection, token));
            open.add(newest);
        }
        newest.add(watcher);
    }

    private Deque<WatchStream> streamsOf(Connection connection) {
        return streams.computeIfAbsent(connection, first -> {
            Deque<WatchStream> open = new ArrayDeque<>();
            connection.onRetired(reason -> thread.execute(() -> {
                streams.remove(connection);
                open.forEach(stream -> stream.end(reason));
            }));
            return open;
        });
    }

    /** etcd 3.4 reports an expired token as a missing right. A ping tells them apart, by replacing such a token. */
    private void refused(Watcher watcher, Connection connection, String refusedToken) {
        CompletableFuture<String> validToken =
                connection.ping(Call.async(Connection.GREETING_TIMEOUT)).thenCompose(served -> connection.token());
        thread.onDone(
                validToken,
                token -> {
                    if (token.equals(refusedToken)) {
                        watcher.fail(
                                new PermissionDeniedException("etcd denies this user the right to watch the range"));
                    } else {
                        add(watcher, connection, token);
                    }
                },
                watcher::fail);
    }
}
