package io.offkv.kv;

/** A key, value or transaction is too large, or too many calls are waiting. Nothing was written. */
public final class LimitExceededException extends KvException {

    public LimitExceededException(String message) {
        super(message);
    }
}
