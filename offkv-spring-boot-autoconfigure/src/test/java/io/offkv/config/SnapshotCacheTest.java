package io.offkv.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.kv.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import org.springframework.util.FileSystemUtils;

class SnapshotCacheTest {

    /** A file as the first release wrote it. Every later one must open it. */
    private static final byte[] FORMAT_1 = HexFormat.of()
            .parseHex("00236f66666b7620636f6e66696775726174696f6e2063616368652c20666f726d617420310000000100"
                    + "0e2f636f6e6669672f73686f702f6100000002686900000000000000070000000000000005000000000018a4ab4a");

    private static final Map<String, Entry> ITS_CONTENT =
            Map.of("/config/shop/a", new Entry("/config/shop/a", "hi".getBytes(UTF_8), 7, 5, false));

    private Path folder;

    @BeforeProperty
    void makeFolder() throws IOException {
        folder = Files.createTempDirectory("offkv-cache-");
    }

    @AfterProperty
    void deleteFolder() throws IOException {
        FileSystemUtils.deleteRecursively(folder);
    }

    private SnapshotCache cache() {
        return new SnapshotCache(folder, "mem://cache", List.of("/config/shop"));
    }

    private Map<String, Entry> load(byte[] file) throws IOException {
        try (SnapshotCache cache = cache()) {
            Files.write(Path.of(cache.toString()), file);
            return cache.load().orElseThrow();
        }
    }

    @net.jqwik.api.Example
    void opensFormatOne() throws IOException {
        assertThat(load(FORMAT_1)).isEqualTo(ITS_CONTENT);
    }

    @Provide
    Arbitrary<Map<String, byte[]>> trees() {
        return Arbitraries.maps(
                        Arbitraries.strings().ofMaxLength(20),
                        Arbitraries.bytes().array(byte[].class).ofMaxSize(50))
                .ofMaxSize(5);
    }

    @net.jqwik.api.Property(seed = "1", tries = 50)
    void whatIsSavedComesBack(@ForAll("trees") Map<String, byte[]> tree) throws IOException {
        List<Entry> entries = tree.entrySet().stream()
                .map(key -> new Entry(key.getKey(), key.getValue(), 2, 1, false))
                .toList();
        try (SnapshotCache cache = cache()) {
            cache.save(entries);
        }
        try (SnapshotCache cache = cache()) {
            assertThat(cache.load().orElseThrow().values()).containsExactlyInAnyOrderElementsOf(entries);
        }
    }

    /** Damage to a length must not make it allocate what the file does not hold. */
    @net.jqwik.api.Property(seed = "2", tries = 3000)
    void aDamagedFileIsRefusedOrStillRight(
            @ForAll @Size(max = 4) Map<@IntRange(max = 87) Integer, Byte> overwritten,
            @ForAll @IntRange(min = 30, max = 120) int length) {
        byte[] damaged = FORMAT_1.clone();
        overwritten.forEach((index, value) -> damaged[index] = value);
        long allocatedBefore = allocatedBytes();
        try {
            assertThat(load(Arrays.copyOf(damaged, length))).isEqualTo(ITS_CONTENT);
        } catch (IOException refused) {
            assertThat(Arrays.copyOf(damaged, Math.min(length, FORMAT_1.length)))
                    .isNotEqualTo(FORMAT_1);
        }
        assertThat(allocatedBytes() - allocatedBefore).isLessThan(32 << 20);
    }

    private static long allocatedBytes() {
        return ((com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean())
                .getCurrentThreadAllocatedBytes();
    }
}
