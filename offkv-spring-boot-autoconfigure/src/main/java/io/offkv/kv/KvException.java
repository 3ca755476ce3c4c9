package io.offkv.kv;

import org.jspecify.annotations.Nullable;

/** The base of the client's errors. Unless it is an {@link OutcomeUnknownException}, a failed write did not happen. */
public class KvException extends RuntimeException {

    public KvException(String message) {
        super(message);
    }

    public KvException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
