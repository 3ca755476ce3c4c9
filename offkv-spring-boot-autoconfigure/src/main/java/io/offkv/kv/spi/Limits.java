package io.offkv.kv.spi;

/**
 * What a store takes in one transaction. Sizes are in bytes of UTF-8, without the URL's prefix.
 *
 * @param txnBytes all keys and values together
 */
public record Limits(int keyBytes, int valueBytes, int steps, int txnBytes) {

    /** What every store takes. */
    public static final Limits PORTABLE = new Limits(1024, 256 * 1024, 20, 288 * 1024);
}
