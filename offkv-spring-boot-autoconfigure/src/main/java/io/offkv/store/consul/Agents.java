package io.offkv.store.consul;

import io.offkv.kv.ClientClosedException;
import io.offkv.kv.KvSettings;
import io.offkv.kv.spi.StoreUrl.Address;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The URL's addresses, of which one is in use until it fails, and the connections to it. */
final class Agents {

    private static final int DEFAULT_PORT = 8500;

    /** Idle connections count against Consul's limit for this host. */
    private static final Duration LONGEST_IDLE = Duration.ofSeconds(10);

    private final List<Address> addresses;
    private final @Nullable SSLContext tls;
    private final List<ConsulCustomizer> customizers = new ArrayList<>();
    private final Deque<Connection> idle = new ArrayDeque<>();
    private final Set<Connection> busy = new HashSet<>();
    private int turn;
    private boolean closed;

    Agents(KvSettings settings) {
        addresses = settings.url().addresses(DEFAULT_PORT);
        tls = settings.sslContext();
        String token = settings.token();
        if (token != null) {
            customizers.add(request -> request.setHeader("X-Consul-Token", token));
        }
        customizers.addAll(settings.customizers(ConsulCustomizer.class));
    }

    boolean areSeveral() {
        return addresses.size() > 1;
    }

    synchronized boolean hasIdleConnection() {
        return !idle.isEmpty();
    }

    /** The connection used last, or else one that is not open yet. */
    synchronized Connection take() {
        if (closed) {
            throw new ClientClosedException();
        }
        Connection connection =
                idle.isEmpty() ? new Connection(turn, addresses.get(turn % addresses.size()), customizers) : idle.pop();
        busy.add(connection);
        return connection;
    }

    void open(Connection connection) throws IOException {
        connection.open(connection.turn / addresses.size(), tls);
    }

    synchronized void giveBack(Connection connection) {
        busy.remove(connection);
        if (connection.turn == turn && connection.isReusable()) {
            idle.push(connection);
        } else {
            connection.close();
        }
    }

    /** Moves on to the next address, once however many connections report the same failure. */
    synchronized void failOver(Connection failed) {
        if (failed.turn == turn) {
            turn++;
            closeIdle();
        }
    }

    synchronized void closeIdle() {
        idle.forEach(Connection::close);
        idle.clear();
    }

    synchronized void closeLongIdle() {
        while (!idle.isEmpty() && idle.getLast().isIdleFor(LONGEST_IDLE)) {
            idle.removeLast().close();
        }
    }

    synchronized void close() {
        closed = true;
        closeIdle();
        busy.forEach(Connection::close);
    }
}
