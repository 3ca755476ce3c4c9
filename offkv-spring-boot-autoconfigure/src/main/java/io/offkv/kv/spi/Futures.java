package io.offkv.kv.spi;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.offkv.kv.KvException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What {@link CompletableFuture} lacks. */
public final class Futures {

    private static final Logger log = LoggerFactory.getLogger(Futures.class);

    private Futures() {}

    /** The error itself, without the wrapper that futures put around it. */
    public static Throwable unwrap(Throwable error) {
        return (error instanceof CompletionException || error instanceof ExecutionException) && error.getCause() != null
                ? error.getCause()
                : error;
    }

    /** As {@link #unwrap}, and wraps what is no {@link KvException} in one. */
    public static KvException toKvException(Throwable error) {
        Throwable cause = unwrap(error);
        return cause instanceof KvException known
                ? known
                : new KvException("Unexpected " + cause.getClass().getName(), cause);
    }

    /** Starts some work, and turns a throw into a failed future. */
    public static <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            return failedFuture(e);
        }
    }

    /** Ends a chain of futures: runs one of the two actions, and logs it if that throws. */
    public static <T> void onDone(CompletableFuture<T> future, Consumer<T> onValue, Consumer<Throwable> onError) {
        var unused = future.whenComplete((value, error) -> {
            try {
                if (error == null) {
                    onValue.accept(value);
                } else {
                    onError.accept(unwrap(error));
                }
            } catch (RuntimeException e) {
                log.error("A callback failed", e);
            }
        });
    }

    /** Runs the action when the future ends, in whichever way. */
    public static <T> void onEnd(CompletableFuture<T> future, Runnable action) {
        onDone(future, value -> action.run(), error -> action.run());
    }

    /** All results in order, once all are there. */
    public static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
    }

    /** Runs rounds, one after another and in constant stack, until one has a result or fails. */
    public static <T> CompletableFuture<T> repeat(Supplier<CompletableFuture<Optional<T>>> round) {
        CompletableFuture<T> result = new CompletableFuture<>();
        repeat(round, result);
        return result;
    }

    private static <T> void repeat(Supplier<CompletableFuture<Optional<T>>> round, CompletableFuture<T> result) {
        CompletableFuture<Optional<T>> next = attempt(round);
        while (next.isDone() && !next.isCompletedExceptionally() && next.join().isEmpty()) {
            next = attempt(round);
        }
        onDone(
                next,
                value -> value.ifPresentOrElse(result::complete, () -> repeat(round, result)),
                result::completeExceptionally);
    }
}
