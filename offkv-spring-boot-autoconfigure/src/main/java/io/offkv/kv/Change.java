package io.offkv.kv;

import org.jspecify.annotations.Nullable;

/**
 * How one key differs between two snapshots.
 *
 * @param before null if the key was created
 * @param after null if the key was erased
 */
public record Change(
        String key, @Nullable Entry before, @Nullable Entry after) {}
