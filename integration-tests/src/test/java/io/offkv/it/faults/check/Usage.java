package io.offkv.it.faults.check;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a process holds, and how many keys its store does. */
public record Usage(long heapBytes, long threads, long sockets, long keys) implements Serializable {

    private static final long HEAP_SLACK = 3 << 20;

    /** Bounded pools fill at their own pace. */
    private static final int POOL_SLACK = 8;

    /** Of this process, after a collection. Needs Linux. */
    public static Usage now(long keys) {
        ManagementFactory.getMemoryMXBean().gc();
        // As of that collection: present usage counts each buffer that a thread has been given since as full.
        long heap = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
        try (Stream<Path> files = Files.list(Path.of("/proc/self/fd"))) {
            return new Usage(
                    heap,
                    ManagementFactory.getThreadMXBean().getThreadCount(),
                    files.filter(Usage::isSocket).count(),
                    keys);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Usage withKeys(long count) {
        return new Usage(heapBytes, threads, sockets, count);
    }

    /** The names of whatever has not stayed flat. */
    public List<String> grownSince(Usage before) {
        Map<String, Boolean> grown = Map.of(
                "heap", heapBytes > before.heapBytes + HEAP_SLACK,
                "threads", threads > before.threads + POOL_SLACK,
                "sockets", sockets > before.sockets + POOL_SLACK,
                "keys", keys > before.keys);
        return grown.keySet().stream().filter(grown::get).toList();
    }

    private static boolean isSocket(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }
}
