package io.offkv.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

    private static final Pattern ONE_LINE = Pattern.compile("([^\\r\\n]++)(?:\\r\\n?|\\n)");

    /** The value in a key of its own. Shells and editors end even a single line, which is not meant as part of it. */
    static String valueOf(String stored) {
        String text = withoutByteOrderMark(stored);
        Matcher line = ONE_LINE.matcher(text);
        return line.matches() ? line.group(1) : text;
    }

    /** Windows editors put a byte order mark in front of UTF-8. */
    static String withoutByteOrderMark(String text) {
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    @Override
    public String toString() {
        return "offkv key " + key + (location == null ? "" : " - " + location);
    }
}
