package io.offkv.kv.spi;

/** A store's running report of changes. */
@FunctionalInterface
public interface Feed {

    /** Does not block. May be called twice, after a failure, or from within the sink. */
    void close();
}
