package io.offkv.config;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * Live configuration.
 *
 * @param enabled Whether configuration is read from the store.
 * @param format How the layers are stored.
 * @param optional Whether the app starts without its configuration when the store is unreachable, and catches up later.
 * @param cacheDir Folder for a copy of the last good configuration, to start from when the store is unreachable. The
 *     copy holds secrets in the clear.
 * @param maxKeys Most keys, and most properties, in all layers together.
 * @param maxDocumentSize Largest document or value.
 */
@ConfigurationProperties("offkv.config")
public record ConfigSettings(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("key-value") Format format,
        @DefaultValue("false") boolean optional,
        @Nullable String cacheDir,
        @DefaultValue("200000") int maxKeys,
        @DefaultValue("1MB") DataSize maxDocumentSize) {

    /** How a layer is stored. */
    public enum Format {
        /** A key for each property. */
        KEY_VALUE,
        /** A YAML document in the layer's key "data". */
        YAML,
        /** A properties document in the layer's key "data". */
        PROPERTIES,
        /** Documents named like files, such as shop.yml and shop-prod.properties. */
        FILES
    }
}
