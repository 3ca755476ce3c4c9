package io.offkv.store.postgres;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;

/**
 * A client socket that an interrupt does not close, and that can tell without waiting whether its server has hung up.
 * A plain socket cannot do the second, nor a blocking channel the first. One thread at a time may use it.
 */
final class SteadySocket extends SocketImpl {

    /** The JDK copies a heap buffer whole for each try, and keeps a native one of that size for each thread. */
    private static final int MAX_CHUNK = 128 * 1024;

    private final SocketChannel channel = SocketChannel.open();
    private final Selector selector = Selector.open();
    private final SelectionKey key = channel.configureBlocking(false).register(selector, 0);
    private int readTimeoutMillis;
    private boolean justWrote;

    SteadySocket() throws IOException {}

    /** For an idle connection, to which a server says nothing but goodbye. */
    boolean hasHungUp() {
        try {
            return channel.read(ByteBuffer.allocate(1)) != 0;
        } catch (IOException reset) {
            return true;
        }
    }

    @Override
    protected void connect(SocketAddress server, int timeoutMillis) throws IOException {
        InetSocketAddress resolved = (InetSocketAddress) server;
        if (resolved.isUnresolved()) {
            throw new java.net.UnknownHostException(resolved.getHostString());
        }
        address = resolved.getAddress();
        port = resolved.getPort();
        for (boolean done = channel.connect(server); !done; done = channel.finishConnect()) {
            await(SelectionKey.OP_CONNECT, timeoutMillis);
        }
    }

    @Override
    protected InputStream getInputStream() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                ByteBuffer buffer = ByteBuffer.wrap(bytes, offset, Math.min(length, MAX_CHUNK));
                // No answer is there the instant after its request.
                int count = justWrote ? 0 : channel.read(buffer);
                justWrote = false;
                for (; count == 0 && length > 0; count = channel.read(buffer)) {
                    await(SelectionKey.OP_READ, readTimeoutMillis);
                }
                return count;
            }
        };
    }

    @Override
    protected OutputStream getOutputStream() {
        return new OutputStream() {
            @Override
            public void write(int one) throws IOException {
                write(new byte[] {(byte) one}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int sent = 0; sent < length; ) {
                    int count =
                            channel.write(ByteBuffer.wrap(bytes, offset + sent, Math.min(length - sent, MAX_CHUNK)));
                    if (count == 0) {
                        await(SelectionKey.OP_WRITE, 0);
                    }
                    sent += count;
                }
                justWrote = true;
            }
        };
    }

    /** A timeout of 0 means none. */
    private void await(int readiness, int timeoutMillis) throws IOException {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        boolean interrupted = false;
        try {
            key.interestOps(readiness);
            while (selector.select(ready -> {}, timeoutMillis) == 0) {
                interrupted |= Thread.interrupted();
                if (timeoutMillis > 0 && System.nanoTime() - deadline >= 0) {
                    throw new SocketTimeoutException();
                }
            }
        } catch (ClosedSelectorException | CancelledKeyException e) {
            throw new SocketException("Socket closed");
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public void setOption(int option, Object value) throws SocketException {
        Socket options = channel.socket();
        switch (option) {
            case SO_TIMEOUT -> readTimeoutMillis = (Integer) value;
            case TCP_NODELAY -> options.setTcpNoDelay((Boolean) value);
            case SO_KEEPALIVE -> options.setKeepAlive((Boolean) value);
            case SO_SNDBUF -> options.setSendBufferSize((Integer) value);
            case SO_RCVBUF -> options.setReceiveBufferSize((Integer) value);
            default -> throw new SocketException("Unsupported option " + option);
        }
    }

    @Override
    public Object getOption(int option) throws SocketException {
        Socket options = channel.socket();
        return switch (option) {
            case SO_TIMEOUT -> readTimeoutMillis;
            case SO_LINGER -> false;
            case SO_SNDBUF -> options.getSendBufferSize();
            case SO_RCVBUF -> options.getReceiveBufferSize();
            case SO_BINDADDR -> options.getLocalAddress();
            default -> throw new SocketException("Unsupported option " + option);
        };
    }

    @Override
    protected void bind(InetAddress host, int localPort) throws IOException {
        channel.bind(new InetSocketAddress(host, localPort));
    }

    @Override
    protected void shutdownInput() throws IOException {
        channel.shutdownInput();
    }

    @Override
    protected void shutdownOutput() throws IOException {
        channel.shutdownOutput();
    }

    @Override
    protected int available() {
        return 0;
    }

    @Override
    protected void close() throws IOException {
        try (channel) {
            selector.close();
        }
    }

    @Override
    protected void create(boolean stream) {}

    @Override
    protected void connect(String host, int serverPort) throws IOException {
        connect(new InetSocketAddress(host, serverPort), 0);
    }

    @Override
    protected void connect(InetAddress host, int serverPort) throws IOException {
        connect(new InetSocketAddress(host, serverPort), 0);
    }

    @Override
    protected void listen(int backlog) throws SocketException {
        throw new SocketException("Only for clients");
    }

    @Override
    protected void accept(SocketImpl connection) throws SocketException {
        throw new SocketException("Only for clients");
    }

    @Override
    protected void sendUrgentData(int data) throws SocketException {
        throw new SocketException("No urgent data");
    }
}
