package io.offkv.kv;

import org.jspecify.annotations.Nullable;

/** The store did not serve the call in time. A write that fails so did not happen and never will. */
public final class StoreUnavailableException extends KvException {

    public StoreUnavailableException(String message) {
        super(message);
    }

    public StoreUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
