package io.offkv.store.postgres;

import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.Threads;
import java.sql.SQLException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * The connection that drives the feeds. It reads the history after LISTEN, after each notification, when a lease is due
 * and at least once a second, which also shows that the server is still there.
 */
final class Listener {

    private static final long POLL_MILLIS = 1000;
    private static final long QUICK_POLL_MILLIS = 200;
    private static final long SHORTEST_WAIT_MILLIS = 10;
    private static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(4);

    /** Locks open and close a feed for each hand-off, so the connection outlasts the last one. */
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Feeds feeds;
    private final Connector connector;
    private final Pool pool;
    private final Options options;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(Threads.named("postgres-listen"));
    private boolean running;
    private volatile long lastNeeded;

    Listener(Feeds feeds, Connector connector, Pool pool, Options options) {
        this.feeds = feeds;
        this.connector = connector;
        this.pool = pool;
        this.options = options;
    }

    /** To be called after a feed was opened. */
    synchronized void ensureRunning() {
        lastNeeded = System.nanoTime();
        if (!running && !thread.isShutdown()) {
            running = true;
            thread.execute(this::run);
        }
    }

    private void run() {
        while (keepRunning()) {
            try (Session session = connector.open(Call.async(options.timeout), true)) {
                follow(session);
            } catch (RuntimeException e) {
                feeds.failAll(Futures.toKvException(e));
            }
        }
    }

    private synchronized boolean keepRunning() {
        running = !feeds.isEmpty() && !thread.isShutdown();
        return running;
    }

    private void follow(Session session) {
        boolean listens = options.listens(session.isBehindPooler());
        try {
            if (listens) {
                session.within(SILENCE_NANOS, Listener::listen);
            }
            while (System.nanoTime() - lastNeeded < LINGER_NANOS || !feeds.isEmpty()) {
                if (feeds.isEmpty()) {
                    session.within(SILENCE_NANOS, open -> await(open, QUICK_POLL_MILLIS));
                } else {
                    serve(session, listens ? POLL_MILLIS : QUICK_POLL_MILLIS);
                }
            }
        } catch (SQLException e) {
            if (Errors.endsSession(e, session)) {
                pool.clear();
            }
            throw Errors.of(e, session);
        }
    }

    private void serve(Session session, long pollMillis) throws SQLException {
        lastNeeded = System.nanoTime();
        Queries.Page page = session.within(SILENCE_NANOS, feeds::round);
        if (page.isLast()) {
            long millis = Math.min(pollMillis, page.position().millisToLapse());
            session.within(SILENCE_NANOS, open -> await(open, millis));
        }
    }

    private static Session listen(Session session) throws SQLException {
        session.execute("listen offkv");
        return session;
    }

    private static Session await(Session session, long millis) throws SQLException {
        if (millis <= 0 && Upkeep.reap(session)) {
            return session;
        }
        session.driver().getNotifications((int) Math.max(SHORTEST_WAIT_MILLIS, millis));
        return session;
    }

    synchronized void close() {
        thread.shutdown();
    }
}
