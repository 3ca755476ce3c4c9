package io.offkv.kv.spi;

/** Something that must hold of one key before a transaction's writes. A folder counts as absent. */
public record Condition(Kind kind, String key, long version) {

    public enum Kind {
        ABSENT,
        EXISTS,
        /** The key exists and is not leased. */
        UNLEASED,
        /** The key has this version. Always follows EXISTS for the same key. */
        VERSION
    }
}
