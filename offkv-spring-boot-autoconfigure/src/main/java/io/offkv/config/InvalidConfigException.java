package io.offkv.config;

import io.offkv.config.ConfigStatus.HeldBack;

/** What the store holds cannot be used, and a starting app has no last good values to keep. */
public final class InvalidConfigException extends RuntimeException {

    InvalidConfigException(HeldBack fault) {
        super("The key " + fault.key() + " of the layer " + fault.layer() + " cannot be used: " + fault.reason());
    }
}
