package io.offkv.store.postgres;

import io.offkv.kv.KvException;
import io.offkv.kv.spi.Call;
import java.sql.SQLException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Idle sessions, the last used first. It never makes anyone wait: its users bound how many they take. */
final class Pool {

    private static final long SPARE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private record Idle(Session session, long since) {}

    private final Connector connector;
    private final Deque<Idle> idle = new ConcurrentLinkedDeque<>();

    Pool(Connector connector) {
        this.connector = connector;
    }

    @Nullable
    Session takeIdle() {
        for (Idle next = idle.pollFirst(); next != null; next = idle.pollFirst()) {
            if (next.session.isStillUp()) {
                return next.session;
            }
            next.session.close();
        }
        return null;
    }

    Session take(Call call) {
        Session session = takeIdle();
        return session != null ? session : connector.open(call, false);
    }

    /** Does work that can do no harm twice, and takes the session back. */
    <T> T use(Session session, Call call, Session.Work<T> work) {
        return use(session, call.remainingNanos(), work, Errors::of);
    }

    <T> T use(
            Session session, long nanos, Session.Work<T> work, BiFunction<SQLException, Session, KvException> errors) {
        try {
            return session.within(nanos, work);
        } catch (SQLException e) {
            KvException error = errors.apply(e, session);
            if (Errors.endsSession(e, session)) {
                session.close();
                clear();
            }
            throw error;
        } finally {
            giveBack(session);
        }
    }

    void giveBack(Session session) {
        if (session.isOpen()) {
            idle.addFirst(new Idle(session, System.nanoTime()));
        }
    }

    /** What broke one session has most likely broken the others, and finding out would cost a deadline each. */
    void clear() {
        for (Idle next = idle.pollLast(); next != null; next = idle.pollLast()) {
            next.session.close();
        }
    }

    /** Closes what a burst left behind, and keeps one. */
    void trim() {
        long now = System.nanoTime();
        for (Idle spare : idle.stream().skip(1).toList()) {
            if (now - spare.since > SPARE_NANOS && idle.remove(spare)) {
                spare.session.close();
            }
        }
    }
}
