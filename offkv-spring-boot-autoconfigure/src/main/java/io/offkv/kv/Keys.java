package io.offkv.kv;

import java.util.List;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The grammar of keys, and paths in the tree that they form. */
public final class Keys {

    /** Always there, with children but no value. */
    public static final String ROOT = "/";

    /** No key has this segment, so a store can keep its bookkeeping under it. */
    public static final String RESERVED_SEGMENT = ".offkv";

    private Keys() {}

    public static boolean isValid(String key) {
        return faultOf(key) == null;
    }

    /** Returns the key, or throws {@link InvalidKeyException}. */
    public static String check(String key) {
        String fault = faultOf(key);
        if (fault != null) {
            throw new InvalidKeyException("The key \"" + printable(key) + "\" " + fault);
        }
        return key;
    }

    /** The root is its own parent. */
    public static String parent(String key) {
        int slash = key.lastIndexOf('/');
        return slash <= 0 ? ROOT : key.substring(0, slash);
    }

    /** The last segment. */
    public static String name(String key) {
        return key.substring(key.lastIndexOf('/') + 1);
    }

    public static String child(String parent, String name) {
        return parent.equals(ROOT) ? ROOT + name : parent + '/' + name;
    }

    /** Whether {@code key} is {@code top} or below it. */
    public static boolean isWithin(String key, String top) {
        return key.startsWith(top)
                && (key.length() == top.length() || top.equals(ROOT) || key.charAt(top.length()) == '/');
    }

    /** Whether {@code key} is one of {@code tops} or below one. */
    public static boolean isWithinAny(String key, List<String> tops) {
        for (String top : tops) {
            if (isWithin(key, top)) {
                return true;
            }
        }
        return false;
    }

    /** The direct child of {@code top} on the way to {@code descendant}. */
    public static String childToward(String top, String descendant) {
        int end = descendant.indexOf('/', top.length() + 1);
        return end < 0 ? descendant : descendant.substring(0, end);
    }

    /** The part of a map in natural key order that lies strictly below {@code key}. */
    public static <V> SortedMap<String, V> below(NavigableMap<String, V> map, String key) {
        String stem = key.equals(ROOT) ? "" : key;
        // '0' is the character after '/'.
        return map.subMap(stem + '/', false, stem + '0', false);
    }

    private static @Nullable String faultOf(String key) {
        if (!key.startsWith(ROOT)) {
            return "must start with /";
        }
        if (key.length() == 1) {
            return null;
        }
        int start = 1;
        for (int i = 1; i <= key.length(); i++) {
            char c = i == key.length() ? '/' : key.charAt(i);
            if (c == '/') {
                int length = i - start;
                if (length == 0) {
                    return "has an empty segment: a doubled or trailing /";
                }
                if (length <= 2 && key.charAt(start) == '.' && key.charAt(i - 1) == '.') {
                    return "has a . or .. segment";
                }
                if (length == RESERVED_SEGMENT.length() && key.startsWith(RESERVED_SEGMENT, start)) {
                    return "has the reserved segment " + RESERVED_SEGMENT;
                }
                start = i + 1;
            } else if (isForbidden(c)) {
                return "has a control, private-use or emoji character at index " + i;
            }
        }
        return isWithin(key, "/zookeeper") ? "is within /zookeeper, which is reserved" : null;
    }

    private static boolean isForbidden(int c) {
        return Character.isISOControl(c) || (c >= 0xD800 && c <= 0xF8FF) || c >= 0xFFF0;
    }

    private static String printable(String key) {
        return key.chars()
                .limit(200)
                .mapToObj(c -> isForbidden(c) ? "\\u%04x".formatted(c) : Character.toString(c))
                .collect(Collectors.joining());
    }
}
