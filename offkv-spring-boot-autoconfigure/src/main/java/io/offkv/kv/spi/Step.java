package io.offkv.kv.spi;

import static java.util.Objects.requireNonNull;

/** One step of a transaction, on a valid key. Only a check may name the root. */
public final class Step {

    /** Where a step creates a key, it is refused for an existing key first, then for a missing or leased parent. */
    public enum Kind {
        /** The key must exist and, unless the version is 0, have it. No version matches a key written earlier here. */
        CHECK,
        CREATE,
        CREATE_LEASED,
        /** Writes a key that must exist, and keeps its lease. */
        UPDATE,
        /** UPDATE if the key exists, else CREATE. Always alone in its transaction. */
        SET,
        /** As SET, but a new key's missing parents are created too, with empty values. */
        PUT,
        /** Erases a key, which must exist or be a folder, and all below it. */
        ERASE
    }

    private static final byte[] NO_VALUE = {};

    private final Kind kind;
    private final String key;
    private final byte[] value;
    private final long version;

    private Step(Kind kind, String key, byte[] value, long version) {
        this.kind = kind;
        this.key = requireNonNull(key, "key");
        this.value = value;
        this.version = version;
    }

    public static Step check(String key, long version) {
        return new Step(Kind.CHECK, key, NO_VALUE, version);
    }

    public static Step write(Kind kind, String key, byte[] value) {
        return new Step(kind, key, value.clone(), 0);
    }

    public static Step erase(String key) {
        return new Step(Kind.ERASE, key, NO_VALUE, 0);
    }

    Step as(Kind other) {
        return new Step(other, key, value, version);
    }

    public Kind kind() {
        return kind;
    }

    public String key() {
        return key;
    }

    /** Not a copy: do not change it. */
    public byte[] value() {
        return value;
    }

    public long version() {
        return version;
    }

    public boolean writesValue() {
        return kind != Kind.CHECK && kind != Kind.ERASE;
    }

    @Override
    public String toString() {
        return kind + " " + key + (kind == Kind.CHECK ? "@" + version : "");
    }
}
