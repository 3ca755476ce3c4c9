package io.offkv.sample;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/**
 * A real ZooKeeper on loopback. The copy that holds the lock on the data folder runs it. When that copy stops, the next
 * carries on from the same data, so sessions survive.
 */
final class EmbeddedZooKeeper {

    private static final int TICK_MILLIS = 1000;
    private static final int MAX_CONNECTIONS = 100;

    private EmbeddedZooKeeper() {}

    /** The server runs until the JVM ends, so the app can still resign and deregister while it shuts down. */
    static void hostOrStandBy(int port, Path data) {
        Thread thread = new Thread(() -> host(port, data), "embedded-zookeeper");
        thread.setDaemon(true);
        thread.start();
    }

    private static void host(int port, Path data) {
        try (FileChannel lock = FileChannel.open(
                Files.createDirectories(data).resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            lock.lock();
            ServerCnxnFactory connections = listen(port);
            connections.startup(new ZooKeeperServer(data.toFile(), data.toFile(), TICK_MILLIS));
            // Boot drops what is logged before it has set logging up.
            System.out.println("This copy now runs the embedded ZooKeeper, on 127.0.0.1:" + port);
            connections.join();
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException("The embedded ZooKeeper could not run", e);
        }
    }

    /** A copy that is ending may hold the port a moment longer than the lock, and one in another folder for good. */
    private static ServerCnxnFactory listen(int port) throws IOException, InterruptedException {
        while (true) {
            try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                InetSocketAddress address = (InetSocketAddress) probe.getLocalSocketAddress();
                probe.close();
                return ServerCnxnFactory.createFactory(address, MAX_CONNECTIONS);
            } catch (BindException taken) {
                Thread.sleep(200);
            }
        }
    }
}
