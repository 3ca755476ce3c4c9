package io.offkv.kv;

/** The URL names a store whose driver is not on the class path. */
public final class MissingDriverException extends KvException {

    private final String artifact;

    MissingDriverException(String store, String artifact) {
        super(store + " needs " + artifact + ", which is not on the class path");
        this.artifact = artifact;
    }

    /** The Maven group and artifact to add. */
    public String artifact() {
        return artifact;
    }
}
