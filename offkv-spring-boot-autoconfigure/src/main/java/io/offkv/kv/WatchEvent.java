package io.offkv.kv;

import java.util.List;

/**
 * A newer state of what is watched.
 *
 * @param changes how it differs from the event before, in key order; in the first event, every key as created
 */
public record WatchEvent(Snapshot snapshot, List<Change> changes) {}
