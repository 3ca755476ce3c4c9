package io.offkv.config;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.TextResourceOrigin.Location;

/**
 * One property of one layer, and where it came from.
 *
 * @param position its rank in its documents, which orders maps; 0 for a key of its own
 */
record Property(
        String name, Object value, String key, @Nullable Location location, int position) implements Origin {

    /** Windows editors put a byte order mark in front of UTF-8. */
    static String withoutByteOrderMark(String text) {
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    @Override
    public String toString() {
        return "offkv key " + key + (location == null ? "" : " - " + location);
    }
}
