package io.offkv.kv;

import org.jspecify.annotations.Nullable;

/** A write was sent and no answer came. It may have happened, or may still: read to find out. */
public final class OutcomeUnknownException extends KvException {

    public OutcomeUnknownException(String message) {
        super(message);
    }

    public OutcomeUnknownException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
