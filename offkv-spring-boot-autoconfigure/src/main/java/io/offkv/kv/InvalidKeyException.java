package io.offkv.kv;

/** The key breaks the grammar. Nothing was sent. */
public final class InvalidKeyException extends KvException {

    public InvalidKeyException(String message) {
        super(message);
    }
}
