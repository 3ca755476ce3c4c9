package io.offkv.it.kit;

import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.util.FileSystemUtils;

/** Real servers of one store, each a process on loopback with its data on disk. */
public abstract class Cluster implements AutoCloseable {

    protected final Path folder;
    protected final List<Integer> ports;
    protected final List<Child> nodes = new ArrayList<>();

    protected Cluster(int size) {
        try {
            folder = Files.createTempDirectory("offkv-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        ports = Ports.free(size);
    }

    /** The URL of this store as reached through these ports, such as those of proxies. The prefix may be empty. */
    public abstract String url(List<Integer> through, String prefix);

    /** Writes a full path with the store's own client, creating parents only where the store needs them. */
    public abstract void nativePut(String path, String value);

    public abstract Optional<String> nativeGet(String path);

    /** Erases a full path and all below it with the store's own client. */
    public abstract void nativeErase(String path);

    /** The index of the node that leads now. */
    public abstract int leader();

    /** Makes the store forget its history, if it keeps one. */
    public void compact() {}

    public final String url(String prefix) {
        return url(ports, prefix);
    }

    /** The client port of each node. */
    public final List<Integer> ports() {
        return ports;
    }

    public final List<Child> nodes() {
        return nodes;
    }

    /** Waits until each running node serves reads. */
    public void awaitReady() {
        for (int i = 0; i < nodes.size(); i++) {
            if (nodes.get(i).isAlive()) {
                KvClient.open(KvSettings.of(url(List.of(ports.get(i)), "")).withTimeout(Duration.ofSeconds(90)))
                        .close();
            }
        }
    }

    public void killAll() {
        nodes.forEach(Child::kill);
    }

    /** Starts the nodes that are down, on their old ports and data, and waits for them. */
    public void restartAll() {
        nodes.stream().filter(node -> !node.isAlive()).forEach(Child::restart);
        awaitReady();
    }

    protected static String addresses(List<Integer> ports) {
        return ports.stream().map(port -> Ports.LOOPBACK + ":" + port).collect(Collectors.joining(","));
    }

    @Override
    public void close() {
        killAll();
        FileSystemUtils.deleteRecursively(folder.toFile());
    }
}
