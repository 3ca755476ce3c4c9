package io.offkv.kv;

import org.jspecify.annotations.Nullable;

/** The store refused the credentials, or they lack a right. Nothing was written. */
public final class PermissionDeniedException extends KvException {

    public PermissionDeniedException(String message) {
        super(message);
    }

    public PermissionDeniedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
