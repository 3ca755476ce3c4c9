package io.offkv.store.etcd;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.KeyValue;
import io.offkv.kv.Entry;
import io.offkv.kv.Keys;
import io.offkv.kv.spi.Prefix;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Translates between the client's keys and etcd's, under one prefix and layout. */
record KeySpace(Prefix prefix, Layout layout) {

    /** Not for the root, which is not stored. */
    ByteString stored(String key) {
        return ByteString.copyFromUtf8(layout.encode(prefix.pathOf(key)));
    }

    Range below(String key) {
        return Range.startingWith(ByteString.copyFromUtf8(stem(key)));
    }

    /** Each key in it is the range's start, then a child's name, then perhaps a slash and more. */
    Range listing(String key) {
        return Range.startingWith(ByteString.copyFromUtf8(layout.encode(stem(key))));
    }

    /** Exactly the keys, and all below them. */
    List<Range> subtrees(List<String> keys) {
        List<Range> ranges = new ArrayList<>();
        for (String key : keys) {
            if (!key.equals(Keys.ROOT)) {
                ranges.add(Range.only(stored(key)));
            }
            ranges.add(below(key));
        }
        return ranges;
    }

    /** For a stored key under the prefix. Null if it is of another layout; it may be outside the grammar. */
    @Nullable
    String keyOf(ByteString stored) {
        String path = layout.decode(stored.toStringUtf8());
        return path == null ? null : prefix.keyOf(path);
    }

    static Entry entry(String key, KeyValue stored) {
        return new Entry(
                key,
                stored.getValue().toByteArray(),
                stored.getModRevision(),
                stored.getCreateRevision(),
                stored.getLease() != 0);
    }

    private String stem(String key) {
        return prefix.path() + (key.equals(Keys.ROOT) ? "" : key) + '/';
    }
}
