package io.offkv.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.offkv.kv.Entry;
import io.offkv.kv.spi.Threads;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicReference;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The last good keys, in a file for each store and set of layers. */
final class SnapshotCache implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(SnapshotCache.class);
    private static final String FORMAT = "offkv configuration cache, format 1";

    private final Path file;
    private final ScheduledExecutorService writer = Threads.timer("config-cache");
    private final AtomicReference<@Nullable Collection<Entry>> unsaved = new AtomicReference<>();

    SnapshotCache(Path folder, String url, List<String> keys) {
        file = folder.resolve("offkv-" + UUID.nameUUIDFromBytes((url + keys).getBytes(UTF_8)) + ".cache");
    }

    /** Empty if there is no file. Throws if it is damaged or of another format. */
    Optional<NavigableMap<String, Entry>> load() throws IOException {
        CRC32 checksum = new CRC32();
        try (DataInputStream in = new DataInputStream(
                new CheckedInputStream(new BufferedInputStream(Files.newInputStream(file)), checksum))) {
            if (!in.readUTF().equals(FORMAT)) {
                throw new IOException("it has another format");
            }
            NavigableMap<String, Entry> entries = new TreeMap<>();
            for (int left = in.readInt(); left > 0; left--) {
                String key = in.readUTF();
                byte[] value = in.readNBytes(Math.max(0, in.readInt()));
                entries.put(key, new Entry(key, value, in.readLong(), in.readLong(), in.readBoolean()));
            }
            if (checksum.getValue() != in.readLong()) {
                throw new IOException("its checksum is wrong");
            }
            return Optional.of(entries);
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** Returns at once, since writing all keys takes longer than applying a change. */
    void save(Collection<Entry> entries) {
        if (unsaved.getAndSet(entries) == null) {
            writer.execute(this::flush);
        }
    }

    private synchronized void flush() {
        Collection<Entry> entries = unsaved.getAndSet(null);
        if (entries == null) {
            return;
        }
        try {
            // A temporary file is made for its owner alone.
            Path draft = Files.createTempFile(
                    Files.createDirectories(file.toAbsolutePath().getParent()), "offkv-", ".tmp");
            try {
                write(entries, draft);
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            log.warn("Cannot write {}: {}", file, e.toString());
        }
    }

    private static void write(Collection<Entry> entries, Path draft) throws IOException {
        CRC32 checksum = new CRC32();
        try (FileOutputStream raw = new FileOutputStream(draft.toFile());
                DataOutputStream out =
                        new DataOutputStream(new CheckedOutputStream(new BufferedOutputStream(raw), checksum))) {
            out.writeUTF(FORMAT);
            out.writeInt(entries.size());
            for (Entry entry : entries) {
                out.writeUTF(entry.key());
                out.writeInt(entry.size());
                out.write(entry.value());
                out.writeLong(entry.version());
                out.writeLong(entry.createdVersion());
                out.writeBoolean(entry.isLeased());
            }
            out.writeLong(checksum.getValue());
            out.flush();
            raw.getFD().sync();
        }
    }

    @Override
    public void close() {
        writer.shutdown();
        flush();
    }

    @Override
    public String toString() {
        return file.toString();
    }
}
