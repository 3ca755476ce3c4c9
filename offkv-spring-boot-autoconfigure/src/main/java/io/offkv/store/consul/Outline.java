package io.offkv.store.consul;

import java.util.Set;

/**
 * A small stand-in for all the keys that begin with some stem. If it is not empty, and is the same at two instants,
 * none of those keys changed in between.
 *
 * @param index of the last change. It can fall, and while there are no keys it may be that of any key in the store.
 * @param names the paths, each cut after the first slash that follows the stem
 */
record Outline(long index, Set<String> names) {

    boolean isEmpty() {
        return names.isEmpty();
    }
}
