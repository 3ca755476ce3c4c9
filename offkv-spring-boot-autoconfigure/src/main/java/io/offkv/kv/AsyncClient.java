package io.offkv.kv;

import io.offkv.kv.spi.Step.Kind;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** Runs each operation without waiting for it. */
final class AsyncClient implements AsyncKvClient {

    private final CallRunner calls;
    private final Reads reads;
    private final Writes writes;

    AsyncClient(CallRunner calls, Reads reads, Writes writes) {
        this.calls = calls;
        this.reads = reads;
        this.writes = writes;
    }

    @Override
    public CompletableFuture<Long> create(String key, byte[] value) {
        return calls.async(writes.single("create", Kind.CREATE, key, value));
    }

    @Override
    public CompletableFuture<Long> createLeased(String key, byte[] value) {
        return calls.async(writes.single("createLeased", Kind.CREATE_LEASED, key, value));
    }

    @Override
    public CompletableFuture<String> createSequential(String prefix, byte[] value) {
        return calls.async(writes.createSequential(prefix, value));
    }

    @Override
    public CompletableFuture<Long> set(String key, byte[] value) {
        return calls.async(writes.single("set", Kind.SET, key, value));
    }

    @Override
    public CompletableFuture<Long> put(String key, byte[] value) {
        return calls.async(writes.single("put", Kind.PUT, key, value));
    }

    @Override
    public CompletableFuture<OptionalLong> cas(String key, byte[] value, long version) {
        return calls.async(writes.cas(key, value, version));
    }

    @Override
    public CompletableFuture<Entry> get(String key) {
        return calls.async(reads.get(key));
    }

    @Override
    public CompletableFuture<Optional<Entry>> find(String key) {
        return calls.async(reads.find(key));
    }

    @Override
    public CompletableFuture<Optional<Entry>> find(String key, long revision) {
        return calls.async(reads.find(key, revision));
    }

    @Override
    public CompletableFuture<Boolean> exists(String key) {
        return calls.async(reads.exists(key));
    }

    @Override
    public CompletableFuture<List<String>> children(String key) {
        return calls.async(reads.children(key));
    }

    @Override
    public CompletableFuture<Snapshot> tree(String key) {
        return calls.async(reads.tree(key));
    }

    @Override
    public CompletableFuture<Snapshot> tree(String key, long revision) {
        return calls.async(reads.tree(key, revision));
    }

    @Override
    public CompletableFuture<List<Entry>> history(String key, int limit) {
        return calls.async(reads.history(key, limit));
    }

    @Override
    public CompletableFuture<Void> erase(String key) {
        return calls.async(writes.erase(key));
    }

    @Override
    public CompletableFuture<Boolean> erase(String key, long version) {
        return calls.async(writes.erase(key, version));
    }

    @Override
    public CompletableFuture<Boolean> eraseIfEmpty(String key) {
        return calls.async(writes.eraseIfEmpty(key));
    }

    @Override
    public CompletableFuture<List<Long>> commit(Txn txn) {
        return calls.async(writes.commit(txn));
    }

    @Override
    public CompletableFuture<Lease> lease() {
        return calls.async(reads.lease());
    }

    @Override
    public CompletableFuture<Void> ping() {
        return calls.async(reads.ping());
    }
}
