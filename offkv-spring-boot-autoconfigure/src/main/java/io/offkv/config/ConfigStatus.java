package io.offkv.config;

import java.time.Instant;
import java.util.List;

/**
 * What configuration an instance runs. Immutable, and free of values.
 *
 * @param version a digest of the running keys and their store versions: equal on instances that run the same, whenever
 *     they started. It does not tell which of two is newer
 * @param since when this instance began to run that version
 * @param layers highest first
 */
public record ConfigStatus(
        String version,
        Instant since,
        Source source,
        List<LayerVersion> layers,
        List<HeldBack> heldBack,
        List<NeedsRestart> needsRestart) {

    public ConfigStatus {
        layers = List.copyOf(layers);
        heldBack = List.copyOf(heldBack);
        needsRestart = List.copyOf(needsRestart);
    }

    /** Where the running keys came from. */
    public enum Source {
        STORE,
        /** The store has not answered since the start. */
        CACHE,
        /** The store has not answered since the start, and all layers are empty. */
        NONE
    }

    /**
     * One layer.
     *
     * @param name its key, such as {@code /config/shop,prod}
     * @param version as {@link ConfigStatus#version()}, for this layer alone
     */
    public record LayerVersion(String name, String version, int properties) {}

    /**
     * A write or erase that has not gone live.
     *
     * @param key the full key in the store
     */
    public record HeldBack(String key, String layer, String reason) {}

    /**
     * A changed property of which something still uses the old value.
     *
     * @param key the property's name, such as {@code server.port}
     */
    public record NeedsRestart(String key, String bean) {}
}
