package io.offkv.store.etcd;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Keys of which something was lately true. Only a hint, in a fixed amount of memory. */
final class RecentKeys {

    private final AtomicReferenceArray<@Nullable String> slots = new AtomicReferenceArray<>(4096);

    boolean contains(String key) {
        return key.equals(slots.get(slotOf(key)));
    }

    void add(String key) {
        slots.set(slotOf(key), key);
    }

    /** May drop another key too. */
    void remove(String key) {
        slots.set(slotOf(key), null);
    }

    private int slotOf(String key) {
        return Math.floorMod(key.hashCode(), slots.length());
    }
}
