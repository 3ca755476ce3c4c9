package io.offkv.kv.spi;

import io.offkv.kv.Keys;

/**
 * Translates between the client's keys and a store's paths.
 *
 * @param path empty, or a valid key
 */
public record Prefix(String path) {

    public String pathOf(String key) {
        if (path.isEmpty()) {
            return key;
        }
        return key.equals(Keys.ROOT) ? path : path + key;
    }

    /** For a path within the prefix. */
    public String keyOf(String storePath) {
        return storePath.length() == path.length() ? Keys.ROOT : storePath.substring(path.length());
    }
}
