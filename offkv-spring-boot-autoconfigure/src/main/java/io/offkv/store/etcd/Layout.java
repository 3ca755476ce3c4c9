package io.offkv.store.etcd;

import io.offkv.kv.InvalidSettingsException;
import org.jspecify.annotations.Nullable;

/** How the paths of a tree are written as etcd's flat keys. In both, all that is below a path starts with path + "/". */
enum Layout {
    /** {@code /a/b} is {@code /a/b}. */
    PLAIN(""),
    /** {@code /a/b} is {@code /a/\0b}, as in the C++ liboffkv, so that a key's children lie side by side. */
    LIBOFFKV("\0");

    private final String lastSegmentMark;

    Layout(String lastSegmentMark) {
        this.lastSegmentMark = lastSegmentMark;
    }

    static Layout named(String name) {
        for (Layout layout : values()) {
            if (layout.name().equalsIgnoreCase(name)) {
                return layout;
            }
        }
        throw new InvalidSettingsException("The store's URL has an unknown layout; use plain or liboffkv");
    }

    String encode(String path) {
        int name = path.lastIndexOf('/') + 1;
        return path.substring(0, name) + lastSegmentMark + path.substring(name);
    }

    /** Null if this layout writes no such key. */
    @Nullable
    String decode(String stored) {
        if (lastSegmentMark.isEmpty()) {
            return stored;
        }
        int name = stored.lastIndexOf('/') + 1;
        return stored.startsWith(lastSegmentMark, name)
                ? stored.substring(0, name) + stored.substring(name + lastSegmentMark.length())
                : null;
    }
}
