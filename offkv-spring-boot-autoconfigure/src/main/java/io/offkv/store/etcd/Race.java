package io.offkv.store.etcd;

import io.offkv.kv.KvException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Futures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Connects to the first of several candidates that works. The next one starts when the last has failed or has had its
 * head start, so a dead address costs little, and a slow one is not given up.
 */
final class Race<T> {

    private static final long HEAD_START_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    private final List<T> candidates;
    private final Function<T, CompletableFuture<Connection>> connect;
    private final EventThread thread;
    private final CompletableFuture<Connection> winner = new CompletableFuture<>();
    private final List<KvException> failures = new ArrayList<>();
    private int started;

    private Race(List<T> candidates, Function<T, CompletableFuture<Connection>> connect, EventThread thread) {
        this.candidates = candidates;
        this.connect = connect;
        this.thread = thread;
    }

    /** Goes round the candidates from index {@code first}, which may be past their end. */
    static <T> CompletableFuture<Connection> among(
            List<T> candidates, int first, Function<T, CompletableFuture<Connection>> connect, EventThread thread) {
        List<T> order = new ArrayList<>(candidates);
        Collections.rotate(order, -first);
        Race<T> race = new Race<>(order, connect, thread);
        thread.execute(() -> race.start(0));
        return race.winner;
    }

    private void start(int index) {
        if (index != started || index == candidates.size() || winner.isDone()) {
            return;
        }
        started++;
        var unused = thread.after(HEAD_START_NANOS, () -> start(index + 1));
        thread.onDone(Futures.attempt(() -> connect.apply(candidates.get(index))), this::connected, error -> {
            failed(error);
            start(index + 1);
        });
    }

    private void connected(Connection connection) {
        if (!winner.complete(connection)) {
            connection.retire(new StoreUnavailableException("another address answered first"));
        }
    }

    private void failed(KvException error) {
        failures.add(error);
        if (!(error instanceof StoreUnavailableException)) {
            // Every member would say the same.
            winner.completeExceptionally(error);
        } else if (failures.size() == candidates.size()) {
            winner.completeExceptionally(new StoreUnavailableException(
                    failures.stream().map(Throwable::getMessage).distinct().collect(Collectors.joining("; ")),
                    error.getCause()));
        }
    }
}
