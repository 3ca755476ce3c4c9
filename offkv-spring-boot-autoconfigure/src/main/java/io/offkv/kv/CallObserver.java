package io.offkv.kv;

import org.jspecify.annotations.Nullable;

/** Is told of each finished call, for metrics. It must be quick and must not throw. */
@FunctionalInterface
public interface CallObserver {

    /** {@code operation} is the name of a client method; {@code error} is null on success. */
    void onCall(String operation, long nanos, @Nullable KvException error);
}
