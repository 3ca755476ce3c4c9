package io.offkv.kv;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.History;
import io.offkv.kv.spi.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The client's reads, in terms of a store's. */
final class Reads {

    private final Engine engine;
    private final Store store;
    private final Preflight preflight;

    Reads(Engine engine) {
        this.engine = engine;
        this.store = engine.store;
        this.preflight = engine.preflight;
    }

    Operation<Void> ping() {
        return Operation.read("ping", call -> store.ping(call).thenRun(() -> {}));
    }

    Operation<Lease> lease() {
        return Operation.read("lease", call -> engine.leases.current().thenApply(Lease.class::cast));
    }

    Operation<Entry> get(String key) {
        return Operation.read(
                "get", call -> entry(key, call).thenApply(entry -> entry.orElseThrow(() -> new NoEntryException(key))));
    }

    Operation<Optional<Entry>> find(String key) {
        return Operation.read("find", call -> entry(key, call));
    }

    Operation<Optional<Entry>> find(String key, long revision) {
        return Operation.read("find", call -> {
            History history = historyAt(key, revision);
            return key.equals(Keys.ROOT) ? completedFuture(Optional.empty()) : history.get(key, revision, call);
        });
    }

    Operation<Boolean> exists(String key) {
        return Operation.read(
                "exists", call -> entry(key, call).thenApply(entry -> entry.isPresent() || key.equals(Keys.ROOT)));
    }

    Operation<List<String>> children(String key) {
        return Operation.read("children", call -> {
            preflight.checkKey(key);
            return store.children(key, call).thenApply(children -> {
                if (children.isEmpty() && !key.equals(Keys.ROOT)) {
                    throw new NoEntryException(key);
                }
                return children.orElse(List.of()).stream()
                        .filter(child -> Keys.isValid(child) && !child.equals(key))
                        .sorted()
                        .distinct()
                        .toList();
            });
        });
    }

    Operation<Snapshot> tree(String key) {
        return Operation.read("tree", call -> {
            preflight.checkKey(key);
            return store.tree(key, call);
        });
    }

    Operation<Snapshot> tree(String key, long revision) {
        return Operation.read("tree", call -> historyAt(key, revision).tree(key, revision, call));
    }

    Operation<List<Entry>> history(String key, int limit) {
        return Operation.read("history", call -> {
            History history = engine.history();
            List<Entry> versions = new ArrayList<>();
            return Futures.repeat(() -> {
                CompletableFuture<Optional<Entry>> older = versions.isEmpty()
                        ? entry(key, call)
                        : before(versions.get(versions.size() - 1), history, call);
                return older.thenApply(found -> {
                    found.filter(entry -> versions.size() < limit).ifPresent(versions::add);
                    boolean more = versions.size() < limit
                            && found.filter(entry -> entry.version() > entry.createdVersion())
                                    .isPresent();
                    return more ? Optional.empty() : Optional.of(List.copyOf(versions));
                });
            });
        });
    }

    private static CompletableFuture<Optional<Entry>> before(Entry entry, History history, Call call) {
        return Futures.attempt(() -> history.get(entry.key(), entry.version() - 1, call))
                .exceptionallyCompose(error -> Futures.unwrap(error) instanceof CompactedException
                        ? completedFuture(Optional.empty())
                        : failedFuture(error));
    }

    private CompletableFuture<Optional<Entry>> entry(String key, Call call) {
        preflight.checkKey(key);
        return key.equals(Keys.ROOT) ? completedFuture(Optional.empty()) : store.get(key, call);
    }

    private History historyAt(String key, long revision) {
        preflight.checkKey(key);
        Preflight.checkRevision(revision);
        return engine.history();
    }
}
