package io.offkv.kv;

/** The transaction writes one key twice, or under a key that it erases. Nothing was sent. */
public final class InvalidTxnException extends KvException {

    public InvalidTxnException(String message) {
        super(message);
    }
}
