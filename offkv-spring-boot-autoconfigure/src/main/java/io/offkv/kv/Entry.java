package io.offkv.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One version of one key. Immutable. */
public final class Entry {

    private final String key;
    private final byte[] value;
    private final long version;
    private final long createdVersion;
    private final boolean leased;

    /** For stores. The entry takes {@code value} over, so the caller must not change it afterwards. */
    public Entry(String key, byte[] value, long version, long createdVersion, boolean leased) {
        this.key = key;
        this.value = value;
        this.version = version;
        this.createdVersion = createdVersion;
        this.leased = leased;
    }

    public String key() {
        return key;
    }

    /** A copy of the value. */
    public byte[] value() {
        return value.clone();
    }

    /** The value as UTF-8 text. */
    public String text() {
        return new String(value, UTF_8);
    }

    /** The length of the value in bytes. */
    public int size() {
        return value.length;
    }

    /** Grows with each write of this key, also across erase and re-create. Never 0. */
    public long version() {
        return version;
    }

    /** The version that this key had when it was last created. Of two keys, the one created later has the larger. */
    public long createdVersion() {
        return createdVersion;
    }

    public boolean isLeased() {
        return leased;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Entry that
                && version == that.version
                && createdVersion == that.createdVersion
                && leased == that.leased
                && key.equals(that.key)
                && Arrays.equals(value, that.value);
    }

    @Override
    public int hashCode() {
        return 31 * key.hashCode() + Long.hashCode(version);
    }

    /** Leaves the value out, as it may be a secret. */
    @Override
    public String toString() {
        return key + "@" + version;
    }
}
