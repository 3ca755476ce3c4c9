package io.offkv.store.postgres;

import io.offkv.kv.ClientClosedException;
import io.offkv.kv.KvException;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.StoreUrl;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Opens sessions on whichever address is the primary, and ends them all on close. */
final class Connector {

    /** What an address gets while others are still to be tried. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Options options;
    private final ScheduledExecutorService timer;
    private final Set<Session> sessions = ConcurrentHashMap.newKeySet();
    private volatile int first;
    private volatile boolean closed;

    Connector(Options options, ScheduledExecutorService timer) {
        this.options = options;
        this.timer = timer;
    }

    Session open(Call call, boolean forListening) {
        int count = options.addresses.size();
        int start = first;
        List<String> faults = new ArrayList<>();
        KvException refusal = null;
        for (int tried = 0; tried < count && !call.isExpired(); tried++) {
            int index = (start + tried) % count;
            int left = count - tried;
            long nanos = left == 1 ? call.remainingNanos() : Math.min(PATIENCE_NANOS, call.remainingNanos() / left);
            try {
                Session session = open(options.addresses.get(index), nanos, forListening);
                first = index;
                return session;
            } catch (StoreUnavailableException e) {
                faults.add(e.getMessage());
            } catch (PermissionDeniedException e) {
                // A standby may turn away a user whom the primary takes.
                refusal = e;
            }
        }
        if (refusal != null) {
            throw refusal;
        }
        throw new StoreUnavailableException(
                faults.isEmpty() ? "no time was left to connect" : String.join("; ", faults));
    }

    private Session open(StoreUrl.Address address, long nanos, boolean forListening) {
        Session session = new Session(address, new Wire(options, forListening), timer, this::forget);
        sessions.add(session);
        boolean ready = false;
        try {
            if (closed) {
                throw new ClientClosedException();
            }
            session.within(nanos, Handshake::perform);
            ready = true;
            return session;
        } catch (SQLException e) {
            throw Errors.ofConnect(e, session);
        } finally {
            if (!ready) {
                session.close();
            }
        }
    }

    /** An address that fell silent is tried last, and so with all the time that is left. */
    private void forget(Session session) {
        if (sessions.remove(session) && session.hasTimedOut()) {
            first = (options.addresses.indexOf(session.address) + 1) % options.addresses.size();
        }
    }

    void close() {
        closed = true;
        sessions.forEach(Session::close);
    }
}
