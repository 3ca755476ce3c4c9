package io.offkv.kv;

/** A key that the call needs, or the parent of a key to create, is not there. */
public final class NoEntryException extends KvException {

    public NoEntryException(String key) {
        super(key + " does not exist");
    }
}
