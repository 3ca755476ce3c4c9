package io.offkv.store.postgres;

import io.offkv.kv.Entry;
import io.offkv.kv.Snapshot;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.FeedSink;
import io.offkv.kv.spi.History;
import io.offkv.kv.spi.Limits;
import io.offkv.kv.spi.Outcome;
import io.offkv.kv.spi.Step;
import io.offkv.kv.spi.Store;
import io.offkv.kv.spi.StoreLease;
import io.offkv.kv.spi.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** One client's connections, and which call takes which. */
final class PostgresStore implements Store, History {

    private static final Limits LIMITS = new Limits(1024, 1 << 20, 128, 4 << 20);
    private static final int READERS = 4;

    /** Room for a renewal beside one that hangs and the revocation of an earlier lease. */
    private static final int LEASE_CALLS = 3;

    private final ScheduledExecutorService deadlines = Threads.timer("postgres-deadline");
    private final Connector connector;
    private final Queries queries;
    private final Lane reads;
    private final GroupRead gets;
    private final Lane leases;
    private final GroupCommit writes;
    private final Feeds feeds;
    private final Listener listener;
    private final Upkeep upkeep;

    PostgresStore(Options options) {
        connector = new Connector(options, deadlines);
        Pool pool = new Pool(connector);
        // Apart, so that a lease keeps its connection when the server has no more to give.
        Pool leasePool = new Pool(connector);
        queries = new Queries(options.prefix);
        reads = new Lane("postgres-read", READERS, pool);
        gets = new GroupRead(queries, reads, options.timeout);
        leases = new Lane("postgres-lease", LEASE_CALLS, leasePool);
        writes = new GroupCommit(pool, options, deadlines);
        feeds = new Feeds(queries, reads, options.timeout);
        listener = new Listener(feeds, connector, pool, options);
        upkeep = new Upkeep(pool, leasePool);
    }

    @Override
    public Limits limits() {
        return LIMITS;
    }

    @Override
    public CompletableFuture<?> ping(Call call) {
        return reads.run(call, session -> session.ask("select true from offkv.schema_version"));
    }

    @Override
    public CompletableFuture<Optional<Entry>> get(String key, Call call) {
        return gets.get(key, call);
    }

    @Override
    public CompletableFuture<Optional<Entry>> get(String key, long revision, Call call) {
        return reads.run(call, session -> queries.getAt(session, key, revision));
    }

    @Override
    public CompletableFuture<Optional<List<String>>> children(String key, Call call) {
        return reads.run(call, session -> queries.children(session, key));
    }

    @Override
    public CompletableFuture<Snapshot> tree(String key, Call call) {
        return reads.run(call, session -> queries.trees(session, List.of(key)).snapshot());
    }

    @Override
    public CompletableFuture<Snapshot> tree(String key, long revision, Call call) {
        return reads.run(call, session -> queries.treeAt(session, key, revision));
    }

    @Override
    public CompletableFuture<Outcome> commit(List<Step> steps, @Nullable StoreLease lease, Call call) {
        return writes.submit(new Write(steps, false, lease == null ? null : ((PostgresLease) lease).id(), call));
    }

    @Override
    public CompletableFuture<Boolean> eraseIfEmpty(String key, Call call) {
        return writes.submit(new Write(List.of(Step.erase(key)), true, null, call))
                .thenApply(Outcome.Applied.class::isInstance);
    }

    @Override
    public Feed watch(List<String> keys, FeedSink sink) {
        Feed feed = feeds.watch(keys, sink);
        listener.ensureRunning();
        return feed;
    }

    @Override
    public Feed replay(String key, long revision, FeedSink sink) {
        Feed feed = feeds.replay(key, revision, sink);
        listener.ensureRunning();
        return feed;
    }

    @Override
    public CompletableFuture<StoreLease> grant(Duration ttl, Call call) {
        return PostgresLease.grant(ttl, leases, call);
    }

    @Override
    public Optional<History> history() {
        return Optional.of(this);
    }

    @Override
    public void close() {
        upkeep.close();
        listener.close();
        writes.close();
        reads.close();
        leases.close();
        connector.close();
        deadlines.shutdown();
    }
}
