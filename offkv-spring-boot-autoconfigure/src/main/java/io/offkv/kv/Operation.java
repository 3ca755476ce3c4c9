package io.offkv.kv;

import io.offkv.kv.spi.Call;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** One call to the client, which can be run blocking or async. Its body checks the arguments and asks the store. */
record Operation<T>(String name, boolean writes, Function<Call, CompletableFuture<T>> body) {

    static <T> Operation<T> read(String name, Function<Call, CompletableFuture<T>> body) {
        return new Operation<>(name, false, body);
    }

    static <T> Operation<T> write(String name, Function<Call, CompletableFuture<T>> body) {
        return new Operation<>(name, true, body);
    }
}
