package io.offkv.config;

import io.offkv.kv.Entry;
import io.offkv.kv.Keys;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePMap;

/**
 * All layers at one instant. Immutable.
 *
 * @param entries the keys that they were made from
 * @param layers in the layout's order
 * @param digests for each layer, the sum of its keys' hashes
 */
record Version(TreePMap<String, Entry> entries, List<Layer> layers, List<Long> digests) {

    /** Of a key and its version, not its value: a digest is shown, and a short secret could be guessed from it. */
    static long hash(@Nullable Entry entry) {
        if (entry == null) {
            return 0;
        }
        long hash = entry.version();
        for (int i = 0; i < entry.key().length(); i++) {
            hash = (hash ^ (hash >>> 31)) * 0x9E3779B97F4A7C15L + entry.key().charAt(i);
        }
        return (hash ^ (hash >>> 29)) * 0x9E3779B97F4A7C15L;
    }

    /** An empty key with keys below it, as stores need them for parents. */
    static boolean isFolder(NavigableMap<String, Entry> entries, Entry entry) {
        if (entry.size() > 0) {
            return false;
        }
        String next = entries.higherKey(entry.key() + '/');
        return next != null && Keys.isWithin(next, entry.key());
    }

    String digest() {
        return format(digests.stream().mapToLong(Long::longValue).sum());
    }

    static String format(long digest) {
        return HexFormat.of().toHexDigits(digest).substring(0, 12);
    }
}
