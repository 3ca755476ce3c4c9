package io.offkv.store.etcd;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.offkv.kv.Entry;
import io.offkv.kv.KvSettings;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.Snapshot;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Condition;
import io.offkv.kv.spi.ConditionalStore;
import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.FeedSink;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.History;
import io.offkv.kv.spi.Limits;
import io.offkv.kv.spi.Outcome;
import io.offkv.kv.spi.Prefix;
import io.offkv.kv.spi.Step;
import io.offkv.kv.spi.StoreLease;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One client's view of an etcd cluster. A version is a {@code mod_revision}. */
final class EtcdStore implements ConditionalStore, History {

    /** A step takes up to three of etcd's 128 operations, and repeats its key, within a request of 1.5 MiB. */
    private static final Limits LIMITS = new Limits(1024, 1024 * 1024, 40, 1088 * 1024);

    private final KeySpace space;
    private final Duration timeout;
    private final Link link;

    /** A connection and a thread that no other call or large answer can hold up. */
    private final Link leaseLink;

    private final Leases leases;
    private final Transactions transactions;
    private final WatchHub hub;
    private final RecentKeys foundOccupied = new RecentKeys();

    EtcdStore(KvSettings settings, Prefix prefix, Layout layout) {
        AtomicInteger preferredAddress = new AtomicInteger();
        this.space = new KeySpace(prefix, layout);
        this.timeout = settings.timeout();
        this.link = new Link("etcd", settings, preferredAddress);
        this.leaseLink = new Link("etcd-lease", settings, preferredAddress);
        this.leases = new Leases(leaseLink);
        this.transactions = new Transactions(link, space);
        this.hub = new WatchHub(link);
    }

    @Override
    public Limits limits() {
        return LIMITS;
    }

    @Override
    public CompletableFuture<?> ping(Call call) {
        return link.connection(call).thenCompose(connection -> connection.ping(call));
    }

    @Override
    public CompletableFuture<Optional<Entry>> get(String key, Call call) {
        return get(key, 0, call);
    }

    @Override
    public CompletableFuture<Optional<Entry>> get(String key, long revision, Call call) {
        return link.call(Rpc.read(Range.only(space.stored(key)).request().setRevision(revision)), call)
                .thenApply(found -> {
                    if (found.getKvsCount() == 0) {
                        return Optional.empty();
                    }
                    if (revision == 0) {
                        leases.requireSettled(found.getKvs(0));
                    }
                    return Optional.of(KeySpace.entry(key, found.getKvs(0)));
                });
    }

    @Override
    public CompletableFuture<Optional<List<String>>> children(String key, Call call) {
        return Listing.of(key, space, new PagedRead(link, 0, call));
    }

    @Override
    public CompletableFuture<Boolean> isFolder(String key, Call call) {
        return hasKeys(space.listing(key), call);
    }

    private CompletableFuture<Boolean> hasKeys(Range range, Call call) {
        return link.call(Rpc.read(range.request().setKeysOnly(true).setLimit(1)), call)
                .thenApply(found -> found.getKvsCount() > 0);
    }

    @Override
    public CompletableFuture<Snapshot> tree(String key, Call call) {
        return tree(key, 0, call);
    }

    @Override
    public CompletableFuture<Snapshot> tree(String key, long revision, Call call) {
        return TreeRead.of(List.of(key), space, new PagedRead(link, revision, call));
    }

    @Override
    public CompletableFuture<Outcome> commit(List<Step> steps, @Nullable StoreLease lease, Call call) {
        Step first = steps.get(0);
        if (steps.size() > 1 || (first.kind() != Step.Kind.SET && first.kind() != Step.Kind.PUT)) {
            return ConditionalStore.super.commit(steps, lease, call);
        }
        return transactions
                .trySet(first, call)
                // The short cut reads the parent, which one who may update the key need not be allowed to.
                .exceptionallyCompose(error -> Futures.unwrap(error) instanceof PermissionDeniedException
                        ? completedFuture(Optional.empty())
                        : failedFuture(error))
                .thenCompose(outcome -> outcome.isPresent()
                        ? completedFuture(outcome.get())
                        : ConditionalStore.super.commit(steps, lease, call));
    }

    @Override
    public CompletableFuture<Outcome> apply(
            List<Condition> conditions, List<Step> writes, @Nullable StoreLease lease, Call call) {
        return Leases.under(lease, id -> transactions.apply(conditions, writes, id, call));
    }

    @Override
    public CompletableFuture<Boolean> eraseIfEmpty(String key, Call call) {
        // A refused transaction still goes through the log and loads every key that it compares, so after one, look
        // first.
        CompletableFuture<Boolean> occupied =
                foundOccupied.contains(key) ? hasKeys(space.below(key), call) : completedFuture(false);
        return occupied.thenCompose(has -> has ? completedFuture(false) : transactions.eraseIfEmpty(key, call))
                .thenApply(erased -> {
                    if (erased) {
                        foundOccupied.remove(key);
                    } else {
                        foundOccupied.add(key);
                    }
                    return erased;
                });
    }

    @Override
    public Feed watch(List<String> keys, FeedSink sink) {
        return LiveFeed.open(hub, link.thread(), new Subtrees(keys, space, link, timeout), sink);
    }

    @Override
    public Feed replay(String key, long revision, FeedSink sink) {
        Subtrees subtree = new Subtrees(List.of(key), space, link, timeout);
        Rpc<?, ?> read = Rpc.read(Range.only(space.below(key).start())
                .request()
                .setRevision(revision)
                .setCountOnly(true));
        return new ReplayFeed(link.thread(), subtree, revision, sink)
                .startAfter(link.call(read, Call.async(timeout)), hub);
    }

    @Override
    public CompletableFuture<StoreLease> grant(Duration ttl, Call call) {
        return leases.grant(ttl, call);
    }

    @Override
    public Optional<History> history() {
        return Optional.of(this);
    }

    @Override
    public void close() {
        link.close();
        leaseLink.close();
    }
}
