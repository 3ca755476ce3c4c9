package io.offkv.kv;

import io.offkv.kv.spi.Step.Kind;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** Runs each operation and waits for it. */
final class BlockingClient implements KvClient {

    private final Engine engine;
    private final CallRunner calls;
    private final Reads reads;
    private final Writes writes;
    private final Watches watches;
    private final AsyncKvClient async;

    BlockingClient(Engine engine) {
        this.engine = engine;
        this.calls = engine.calls;
        this.reads = new Reads(engine);
        this.writes = new Writes(engine);
        this.watches = new Watches(engine);
        this.async = new AsyncClient(calls, reads, writes);
    }

    @Override
    public long create(String key, byte[] value) {
        return calls.block(writes.single("create", Kind.CREATE, key, value));
    }

    @Override
    public long createLeased(String key, byte[] value) {
        return calls.block(writes.single("createLeased", Kind.CREATE_LEASED, key, value));
    }

    @Override
    public String createSequential(String prefix, byte[] value) {
        return calls.block(writes.createSequential(prefix, value));
    }

    @Override
    public long set(String key, byte[] value) {
        return calls.block(writes.single("set", Kind.SET, key, value));
    }

    @Override
    public long put(String key, byte[] value) {
        return calls.block(writes.single("put", Kind.PUT, key, value));
    }

    @Override
    public OptionalLong cas(String key, byte[] value, long version) {
        return calls.block(writes.cas(key, value, version));
    }

    @Override
    public Entry get(String key) {
        return calls.block(reads.get(key));
    }

    @Override
    public Optional<Entry> find(String key) {
        return calls.block(reads.find(key));
    }

    @Override
    public Optional<Entry> find(String key, long revision) {
        return calls.block(reads.find(key, revision));
    }

    @Override
    public boolean exists(String key) {
        return calls.block(reads.exists(key));
    }

    @Override
    public List<String> children(String key) {
        return calls.block(reads.children(key));
    }

    @Override
    public Snapshot tree(String key) {
        return calls.block(reads.tree(key));
    }

    @Override
    public Snapshot tree(String key, long revision) {
        return calls.block(reads.tree(key, revision));
    }

    @Override
    public List<Entry> history(String key, int limit) {
        return calls.block(reads.history(key, limit));
    }

    @Override
    public void erase(String key) {
        calls.block(writes.erase(key));
    }

    @Override
    public boolean erase(String key, long version) {
        return calls.block(writes.erase(key, version));
    }

    @Override
    public boolean eraseIfEmpty(String key) {
        return calls.block(writes.eraseIfEmpty(key));
    }

    @Override
    public List<Long> commit(Txn txn) {
        return calls.block(writes.commit(txn));
    }

    @Override
    public Lease lease() {
        return calls.block(reads.lease());
    }

    @Override
    public void ping() {
        calls.block(reads.ping());
    }

    @Override
    public Watch watch(Collection<String> keys, WatchListener listener) {
        return watches.watch(keys, listener);
    }

    @Override
    public Watch watchFrom(String key, long revision, WatchListener listener) {
        return watches.watchFrom(key, revision, listener);
    }

    @Override
    public CompletableFuture<Void> whenChanged(Entry read) {
        return watches.when(read.key(), now -> !read.equals(now.entries().get(read.key())));
    }

    @Override
    public CompletableFuture<Void> whenExistenceDiffers(String key, boolean existed) {
        return watches.when(key, now -> (key.equals(Keys.ROOT) || now.find(key).isPresent()) != existed);
    }

    @Override
    public CompletableFuture<Void> whenChildrenDiffer(String key, List<String> children) {
        List<String> read = children.stream().sorted().toList();
        return watches.when(
                key,
                now -> (now.isEmpty() && !key.equals(Keys.ROOT))
                        || !now.children(key).equals(read));
    }

    @Override
    public ClientStatus status() {
        return engine.status();
    }

    @Override
    public void addObserver(CallObserver observer) {
        calls.addObserver(observer);
    }

    @Override
    public AsyncKvClient async() {
        return async;
    }

    @Override
    public void close() {
        engine.close();
    }

    @Override
    public String toString() {
        return "KvClient of " + engine.describeStore();
    }
}
