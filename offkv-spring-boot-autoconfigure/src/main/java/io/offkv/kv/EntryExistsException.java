package io.offkv.kv;

/** The key to create is there already. */
public final class EntryExistsException extends KvException {

    public EntryExistsException(String key) {
        super(key + " exists already");
    }
}
