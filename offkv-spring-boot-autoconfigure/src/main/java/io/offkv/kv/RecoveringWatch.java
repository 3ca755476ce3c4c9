package io.offkv.kv;

import io.offkv.kv.spi.Backoff;
import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.FeedSink;
import io.offkv.kv.spi.Futures;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a feed open, with backoff, and calls one listener on a thread that nothing else waits for. Subclasses decide
 * what is kept for a listener that is behind; their hooks run under this object's lock.
 */
abstract class RecoveringWatch implements Watch {

    private static final Logger log = LoggerFactory.getLogger(RecoveringWatch.class);
    private static final long HEALTHY_NANOS = TimeUnit.SECONDS.toNanos(1);

    final Engine engine;
    private final List<String> keys;
    private final WatchListener listener;
    private final CompletableFuture<Snapshot> started = new CompletableFuture<>();
    private volatile boolean closed;
    private @Nullable Sink current;
    private @Nullable KvException failure;
    private @Nullable KvException untoldFailure;
    private boolean listenerSawFailure;
    private boolean delivering;
    private int failures;

    RecoveringWatch(Engine engine, List<String> keys, WatchListener listener) {
        this.engine = engine;
        this.keys = keys;
        this.listener = listener;
    }

    /** Called without the lock. */
    abstract Feed open(FeedSink sink);

    abstract void takeSnapshot(Snapshot snapshot);

    /** Returns false to refuse the change: the feed is closed, and opened again when the listener has caught up. */
    abstract boolean takeChange(long revision, Collection<Entry> written, Collection<String> erased);

    abstract boolean hasEvent();

    /** The next event, or null if it turns out that nothing differs. */
    abstract @Nullable WatchEvent nextEvent();

    final Watch start() {
        engine.track(this);
        Duration timeout = engine.settings.timeout();
        Future<?> deadline =
                engine.cancellableAfter(timeout.toNanos(), () -> engine.listeners.execute(() -> failStart(timeout)));
        Futures.onEnd(started, () -> deadline.cancel(false));
        connect();
        return this;
    }

    private void failStart(Duration timeout) {
        KvException cause;
        synchronized (this) {
            cause = failure;
        }
        String what = engine.describeStore() + " gave no snapshot of " + keys + " within " + timeout.toMillis() + " ms";
        started.completeExceptionally(
                new StoreUnavailableException(cause == null ? what : what + ": " + cause.getMessage(), cause));
    }

    @Override
    public final CompletableFuture<Snapshot> started() {
        return started.copy();
    }

    @Override
    public final void close() {
        Sink sink;
        synchronized (this) {
            closed = true;
            sink = current;
            current = null;
        }
        if (sink != null) {
            sink.closeFeed();
        }
        engine.forget(this);
        started.completeExceptionally(
                engine.isClosed() ? new ClientClosedException() : new KvException("The watch is closed"));
    }

    private void connect() {
        Sink sink = new Sink();
        synchronized (this) {
            if (closed) {
                return;
            }
            if (hasEvent()) {
                // The listener is still behind, and a new feed would only be refused again.
                if (failure == null) {
                    engine.after(Backoff.nanosAfter(1), this::connect);
                    return;
                }
            }
            current = sink;
        }
        try {
            sink.feed.complete(open(sink));
        } catch (RuntimeException e) {
            sink.failed(Futures.toKvException(e));
        }
    }

    private static boolean isFinal(KvException error) {
        return error instanceof CompactedException || error instanceof FutureRevisionException;
    }

    private void wakeListener() {
        if (!delivering) {
            delivering = true;
            engine.listeners.execute(this::deliver);
        }
    }

    private void deliver() {
        for (Runnable call = nextCall(); call != null; call = nextCall()) {
            call.run();
        }
    }

    private synchronized @Nullable Runnable nextCall() {
        if (closed) {
            return null;
        }
        KvException error = untoldFailure;
        // Events from before a failure come first; those from after it follow the news of it.
        if (error != null && (failure == null || !hasEvent())) {
            untoldFailure = null;
            listenerSawFailure = true;
            return () -> tellFailure(error);
        }
        if (listenerSawFailure && failure == null) {
            listenerSawFailure = false;
            return () -> guarded(listener::onRecovered);
        }
        if (!hasEvent()) {
            delivering = false;
            return null;
        }
        WatchEvent event = nextEvent();
        return () -> {
            if (event != null) {
                guarded(() -> listener.onChange(event));
                started.complete(event.snapshot());
            }
        };
    }

    private void tellFailure(KvException error) {
        guarded(() -> listener.onError(error));
        if (!(error instanceof StoreUnavailableException)) {
            started.completeExceptionally(error);
        }
        if (isFinal(error)) {
            close();
        }
    }

    private void guarded(Runnable call) {
        try {
            call.run();
        } catch (RuntimeException | Error e) {
            log.error("A listener of {} failed", keys, e);
        }
    }

    /** One feed's way in. It is deaf once another feed has replaced it. */
    private final class Sink implements FeedSink {

        final CompletableFuture<Feed> feed = new CompletableFuture<>();
        private final long opened = System.nanoTime();

        @Override
        public void snapshot(Snapshot snapshot) {
            synchronized (RecoveringWatch.this) {
                if (equals(current)) {
                    takeSnapshot(snapshot);
                    heard();
                }
            }
        }

        @Override
        public void changed(long revision, Collection<Entry> written, Collection<String> erased) {
            synchronized (RecoveringWatch.this) {
                if (!equals(current)) {
                    return;
                }
                boolean taken = takeChange(revision, written, erased);
                heard();
                if (taken) {
                    return;
                }
                current = null;
            }
            closeFeed();
            engine.after(0, RecoveringWatch.this::connect);
        }

        private void heard() {
            if (failure != null) {
                log.info("The watch of {} works again", keys);
                failure = null;
            }
            engine.reached(true);
            wakeListener();
        }

        @Override
        public void failed(KvException error) {
            synchronized (RecoveringWatch.this) {
                if (!equals(current)) {
                    return;
                }
                current = null;
                if (failure == null || !failure.getClass().equals(error.getClass())) {
                    log.warn("The watch of {} at {} is cut off: {}", keys, engine.describeStore(), error.getMessage());
                    untoldFailure = error;
                    wakeListener();
                }
                failures = failure == null && System.nanoTime() - opened > HEALTHY_NANOS ? 1 : failures + 1;
                failure = error;
                if (!isFinal(error)) {
                    engine.after(Backoff.nanosAfter(failures), RecoveringWatch.this::connect);
                }
            }
            if (error instanceof StoreUnavailableException) {
                engine.reached(false);
            }
            closeFeed();
        }

        void closeFeed() {
            Futures.onDone(feed, Feed::close, never -> {});
        }
    }
}
