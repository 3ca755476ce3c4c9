package io.offkv.config;

import io.offkv.config.ConfigStatus.Source;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.Watch;
import io.offkv.kv.WatchEvent;
import io.offkv.kv.spi.Futures;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** One client's watch of the layers, and the keys to start from: the store's, or in an outage the cache's or none. */
final class Subscription implements AutoCloseable {

    /**
     * The keys to start from.
     *
     * @param warning why they are not the store's
     */
    record Start(
            NavigableMap<String, Entry> entries,
            Source source,
            @Nullable String warning) {}

    private final KvClient client;
    private final List<String> keys;
    private final boolean optional;
    private final @Nullable SnapshotCache cache;
    private final Watch watch;
    private volatile boolean closed;

    Subscription(
            KvClient client, Layout layout, ConfigSettings settings, BiConsumer<Subscription, WatchEvent> listener) {
        this.client = client;
        this.keys = layout.keys();
        this.optional = settings.optional();
        this.cache = StringUtils.hasText(settings.cacheDir())
                ? new SnapshotCache(
                        Path.of(settings.cacheDir().strip()), client.status().url(), keys)
                : null;
        this.watch = client.watch(keys, event -> listener.accept(this, event));
    }

    /** Waits for the store, up to the client's timeout. A refusal is never taken for an outage. */
    Start awaitStart() {
        try {
            return new Start(watch.started().join().entries(), Source.STORE, null);
        } catch (CompletionException e) {
            KvException failure = Futures.toKvException(e);
            if (failure instanceof StoreUnavailableException outage) {
                return startWithoutStore(outage);
            }
            throw failure;
        }
    }

    private Start startWithoutStore(StoreUnavailableException outage) {
        String why = outage.getMessage();
        if (cache != null) {
            try {
                Optional<NavigableMap<String, Entry>> cached = cache.load();
                if (cached.isPresent()) {
                    return new Start(cached.get(), Source.CACHE, why + "; starting from " + cache);
                }
                why += "; there is no cached configuration yet";
            } catch (IOException e) {
                why += "; " + cache + " is unusable (" + e + ")";
            }
        }
        if (!optional) {
            throw cache == null ? outage : new StoreUnavailableException(String.valueOf(why), outage);
        }
        return new Start(new TreeMap<>(), Source.NONE, why + "; starting without its configuration");
    }

    /** What the store holds now. */
    Map<String, Entry> read() {
        Map<String, Entry> entries = new HashMap<>();
        keys.forEach(key -> entries.putAll(client.tree(key).entries()));
        return entries;
    }

    void remember(Version version) {
        if (cache != null) {
            cache.save(version.entries().values());
        }
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        closed = true;
        watch.close();
        if (cache != null) {
            cache.close();
        }
    }
}
