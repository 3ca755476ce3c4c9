package io.offkv.store.consul;

import java.util.List;

/** How one read differs from the one before it. */
record Delta(List<Row> written, List<String> erased) {

    boolean isEmpty() {
        return written.isEmpty() && erased.isEmpty();
    }
}
