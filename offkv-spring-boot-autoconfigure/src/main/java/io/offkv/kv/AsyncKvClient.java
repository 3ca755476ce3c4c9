package io.offkv.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * The calls of {@link KvClient} as futures. None blocks or throws: every error comes through the future. Futures
 * complete on the client's callback threads, never on a driver's. Calls that overlap may be applied in any order, and
 * cancelling a future does not take its call back.
 */
public interface AsyncKvClient {

    CompletableFuture<Long> create(String key, byte[] value);

    default CompletableFuture<Long> create(String key, String value) {
        return create(key, value.getBytes(UTF_8));
    }

    CompletableFuture<Long> createLeased(String key, byte[] value);

    default CompletableFuture<Long> createLeased(String key, String value) {
        return createLeased(key, value.getBytes(UTF_8));
    }

    CompletableFuture<String> createSequential(String prefix, byte[] value);

    default CompletableFuture<String> createSequential(String prefix, String value) {
        return createSequential(prefix, value.getBytes(UTF_8));
    }

    CompletableFuture<Long> set(String key, byte[] value);

    default CompletableFuture<Long> set(String key, String value) {
        return set(key, value.getBytes(UTF_8));
    }

    CompletableFuture<Long> put(String key, byte[] value);

    default CompletableFuture<Long> put(String key, String value) {
        return put(key, value.getBytes(UTF_8));
    }

    CompletableFuture<OptionalLong> cas(String key, byte[] value, long version);

    default CompletableFuture<OptionalLong> cas(String key, String value, long version) {
        return cas(key, value.getBytes(UTF_8), version);
    }

    CompletableFuture<Entry> get(String key);

    CompletableFuture<Optional<Entry>> find(String key);

    CompletableFuture<Optional<Entry>> find(String key, long revision);

    CompletableFuture<Boolean> exists(String key);

    CompletableFuture<List<String>> children(String key);

    CompletableFuture<Snapshot> tree(String key);

    CompletableFuture<Snapshot> tree(String key, long revision);

    CompletableFuture<List<Entry>> history(String key, int limit);

    CompletableFuture<Void> erase(String key);

    CompletableFuture<Boolean> erase(String key, long version);

    CompletableFuture<Boolean> eraseIfEmpty(String key);

    CompletableFuture<List<Long>> commit(Txn txn);

    CompletableFuture<Lease> lease();

    CompletableFuture<Void> ping();
}
