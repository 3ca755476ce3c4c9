package io.offkv.store.consul;

import java.util.NavigableMap;

/** What a poll has learnt about a range. It may be older than what the range's feed has read. */
sealed interface Hint {

    /** The outline of the range's own stem. */
    record Exact(Outline outline) implements Hint {}

    /** All the keys of a wider stem. */
    record Listing(NavigableMap<String, Row> rows) implements Hint {}

    /** Something changed under a wider stem. */
    record Nearby() implements Hint {}
}
