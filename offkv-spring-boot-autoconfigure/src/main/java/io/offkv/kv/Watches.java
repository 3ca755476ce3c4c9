package io.offkv.kv;

import io.offkv.kv.spi.Futures;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Opens watches, and the one-shot waits that are built on them. */
final class Watches {

    private final Engine engine;

    Watches(Engine engine) {
        this.engine = engine;
    }

    Watch watch(Collection<String> keys, WatchListener listener) {
        if (keys.isEmpty()) {
            throw new InvalidKeyException("A watch needs at least one key");
        }
        List<String> tops = new ArrayList<>();
        // An ancestor sorts before its descendants.
        for (String key : new TreeSet<>(keys)) {
            engine.preflight.checkKey(key);
            if (!Keys.isWithinAny(key, tops)) {
                tops.add(key);
            }
        }
        return new LatestStateWatch(engine, List.copyOf(tops), listener).start();
    }

    Watch watchFrom(String key, long revision, WatchListener listener) {
        engine.preflight.checkKey(key);
        Preflight.checkRevision(revision);
        return new ReplayWatch(engine, key, revision, listener).start();
    }

    CompletableFuture<Void> when(String key, Predicate<Snapshot> condition) {
        CompletableFuture<Void> met = new CompletableFuture<>();
        Watch watch = watch(List.of(key), new WatchListener() {
            @Override
            public void onChange(WatchEvent event) {
                if (condition.test(event.snapshot())) {
                    met.complete(null);
                }
            }

            @Override
            public void onError(KvException error) {
                if (error instanceof PermissionDeniedException) {
                    met.completeExceptionally(error);
                }
            }
        });
        Watch wait = new Watch() {
            @Override
            public CompletableFuture<Snapshot> started() {
                return watch.started();
            }

            @Override
            public void close() {
                met.completeExceptionally(new ClientClosedException());
            }
        };
        Futures.onEnd(met, () -> {
            watch.close();
            engine.forget(wait);
        });
        engine.track(wait);
        if (met.isDone()) {
            engine.forget(wait);
        }
        return met;
    }
}
