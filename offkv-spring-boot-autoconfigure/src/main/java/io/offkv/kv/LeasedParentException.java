package io.offkv.kv;

/** A leased key cannot have children. */
public final class LeasedParentException extends KvException {

    public LeasedParentException(String key) {
        super("Cannot create " + key + ": its parent is leased, and a leased key has no children");
    }
}
