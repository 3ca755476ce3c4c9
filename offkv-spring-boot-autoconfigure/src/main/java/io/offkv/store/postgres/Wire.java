package io.offkv.store.postgres;

import static java.util.Objects.requireNonNull;

import io.offkv.kv.spi.StoreUrl;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.postgresql.ssl.WrappedFactory;

/**
 * The socket under one connection. Holding it lets offkv end any wait, a blocked write or handshake included, and see
 * that the server has hung up before it sends a write.
 */
final class Wire {

    /** The driver makes its factories from class names and gives them only text, so they find their wire here. */
    private static final Map<String, Wire> CONNECTING = new ConcurrentHashMap<>();

    private static final String ID = "offkvWire";
    private static final AtomicLong IDS = new AtomicLong();

    private final Options options;
    private final boolean forListening;
    private volatile @Nullable Socket socket;
    private volatile @Nullable SteadySocket steady;
    private volatile boolean cut;

    Wire(Options options, boolean forListening) {
        this.options = options;
        this.forListening = forListening;
    }

    Connection connect(StoreUrl.Address address) throws SQLException {
        Properties properties = options.forNewConnection();
        String id = Long.toString(IDS.incrementAndGet());
        properties.setProperty(ID, id);
        if (properties.putIfAbsent("socketFactory", Sockets.class.getName()) != null) {
            // The user's socket is out of reach until the driver returns.
            properties.putIfAbsent("socketTimeout", Long.toString(options.timeout.toSeconds() + 1));
        }
        if (options.sslContext != null) {
            properties.setProperty("sslfactory", TlsSockets.class.getName());
        }
        CONNECTING.put(id, this);
        try {
            return requireNonNull(new org.postgresql.Driver().connect(options.jdbcUrl(address), properties));
        } finally {
            CONNECTING.remove(id);
        }
    }

    /** For an idle connection, to which a server says nothing but goodbye. Does not wait. */
    boolean hasHungUp() {
        SteadySocket present = steady;
        return present != null && present.hasHungUp();
    }

    /** Whether an interrupt of the thread that uses it does no harm. */
    boolean isSteady() {
        return steady != null;
    }

    void cut() {
        cut = true;
        Socket present = socket;
        if (present != null) {
            try {
                present.close();
            } catch (IOException ignored) {
                // It is as closed as it will get.
            }
        }
    }

    private Socket newSocket() throws IOException {
        // A channel cannot go through a SOCKS proxy.
        SteadySocket channel = forListening || System.getProperty("socksProxyHost") != null ? null : new SteadySocket();
        Socket made = channel == null ? new PromptSocket() : new Socket(channel) {};
        steady = channel;
        socket = made;
        if (cut) {
            made.close();
        }
        return made;
    }

    private static Wire of(Properties properties) {
        return requireNonNull(CONNECTING.get(properties.getProperty(ID)));
    }

    /** After each notification the driver reads for 1 ms more, which would be most of a watch's latency. */
    private static final class PromptSocket extends Socket {

        @Override
        public InputStream getInputStream() throws IOException {
            return new FilterInputStream(super.getInputStream()) {
                @Override
                public int read(byte[] buffer, int offset, int length) throws IOException {
                    if (getSoTimeout() == 1 && in.available() == 0) {
                        throw new SocketTimeoutException();
                    }
                    return in.read(buffer, offset, length);
                }
            };
        }
    }

    /** Public for the driver, which only ever asks for an unconnected socket. */
    @SuppressWarnings("EffectivelyPrivate")
    public static final class Sockets extends WrappedFactory {

        private final Wire wire;

        public Sockets(Properties properties) {
            wire = of(properties);
        }

        @Override
        public Socket createSocket() throws IOException {
            return wire.newSocket();
        }
    }

    /** Public for the driver, which verifies the host name itself. */
    public static final class TlsSockets extends WrappedFactory {

        public TlsSockets(Properties properties) {
            factory = requireNonNull(of(properties).options.sslContext).getSocketFactory();
        }
    }
}
