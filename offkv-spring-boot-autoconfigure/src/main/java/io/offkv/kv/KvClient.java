package io.offkv.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.offkv.kv.spi.StoreProvider;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * A tree of keys, each with a value and a version, on any store. Thread-safe.
 *
 * <p>Reads are linearizable. Every call ends within the client's timeout, and an interrupt does not cut it short, so
 * that it cannot blur a write's outcome. Errors are {@link KvException}s. Text values are UTF-8.
 */
public interface KvClient extends AutoCloseable {

    static KvClient open(String url) {
        return open(KvSettings.of(url));
    }

    /** Connects, and fails within the timeout if the store is unreachable or refuses the credentials. */
    static KvClient open(KvSettings settings) {
        KvClient client = openLazily(settings);
        try {
            client.ping();
            return client;
        } catch (RuntimeException e) {
            client.close();
            throw e;
        }
    }

    /** As {@code open}, but does not wait for the store: calls fail until it can be reached. */
    static KvClient openLazily(KvSettings settings) {
        StoreProvider provider = StoreProviders.find(settings.url());
        return new BlockingClient(new Engine(settings, provider.name(), provider.open(settings)));
    }

    /**
     * Creates a key and returns its version.
     *
     * @throws EntryExistsException if the key is there
     * @throws NoEntryException if its parent is not
     * @throws LeasedParentException if its parent is leased
     */
    long create(String key, byte[] value);

    default long create(String key, String value) {
        return create(key, value.getBytes(UTF_8));
    }

    /** As {@code create}; the key goes when this client closes or its lease lapses. */
    long createLeased(String key, byte[] value);

    default long createLeased(String key, String value) {
        return createLeased(key, value.getBytes(UTF_8));
    }

    /**
     * Creates the key {@code prefix} followed by 19 digits, which are larger than those of every sequential key made
     * under that parent before, and returns it. The parent must exist, and gets a new version.
     */
    String createSequential(String prefix, byte[] value);

    default String createSequential(String prefix, String value) {
        return createSequential(prefix, value.getBytes(UTF_8));
    }

    /** Writes a key and returns its version. A missing key is created, as by {@code create}; a leased one stays so. */
    long set(String key, byte[] value);

    default long set(String key, String value) {
        return set(key, value.getBytes(UTF_8));
    }

    /** As {@code set}, and creates the missing parents of a new key, with empty values. */
    long put(String key, byte[] value);

    default long put(String key, String value) {
        return put(key, value.getBytes(UTF_8));
    }

    /**
     * Writes a key if it has this version; 0 means "create". Returns the new version, or nothing if it lost.
     *
     * @throws NoEntryException if the version is above 0 and the key is missing
     */
    OptionalLong cas(String key, byte[] value, long version);

    default OptionalLong cas(String key, String value, long version) {
        return cas(key, value.getBytes(UTF_8), version);
    }

    /** As {@link #find(String)}, but throws {@link NoEntryException} for a missing key. */
    Entry get(String key);

    Optional<Entry> find(String key);

    /** The key as of a revision. Needs a store with history; throws {@link CompactedException} if it is too old. */
    Optional<Entry> find(String key, long revision);

    boolean exists(String key);

    /** The sorted full keys of the direct children. Throws {@link NoEntryException} for a missing key. */
    List<String> children(String key);

    /** The key and all below it at one instant; empty if it is missing. */
    Snapshot tree(String key);

    /** The subtree as of a revision. Needs a store with history. */
    Snapshot tree(String key, long revision);

    /**
     * Up to {@code limit} versions of a key, newest first, back to when it was last created or as far as the store
     * still keeps them. Needs a store with history.
     */
    List<Entry> history(String key, int limit);

    /** Erases the key and its subtree atomically. Throws {@link NoEntryException} for a missing key. */
    void erase(String key);

    /** As {@code erase}, but returns false if the key has another version. With 0, any version will do. */
    boolean erase(String key, long version);

    /** Erases the key if it is there and has no children, and says whether it did. */
    boolean eraseIfEmpty(String key);

    /**
     * Applies all steps or none, and returns the new version from each step that writes a value, in order.
     *
     * @throws TxnFailedException if a step was refused
     */
    List<Long> commit(Txn txn);

    /**
     * Gives the listener the subtree's snapshot, then each newer one. It never goes back in time, never shows half a
     * transaction and always reaches the latest state, but may skip states in between. Returns at once.
     */
    default Watch watch(String key, WatchListener listener) {
        return watch(List.of(key), listener);
    }

    /** Watches several subtrees as one: a transaction across them arrives as one change. */
    Watch watch(Collection<String> keys, WatchListener listener);

    /** Gives the subtree as of a revision, then every later change in order. Needs a store with history. */
    Watch watchFrom(String key, long revision, WatchListener listener);

    /** Completes when the key is written or erased after {@code read}. No deadline; cancel it to stop waiting. */
    CompletableFuture<Void> whenChanged(Entry read);

    /** Completes when the key is seen to exist if it had not, or the reverse. No deadline; can be cancelled. */
    CompletableFuture<Void> whenExistenceDiffers(String key, boolean existed);

    /** Completes when the key is seen with other children than these, or gone. No deadline; can be cancelled. */
    CompletableFuture<Void> whenChildrenDiffer(String key, List<String> children);

    /** The client's valid lease, taken now if it has none. */
    Lease lease();

    /** Returns if the store can serve a linearizable read, and throws otherwise. */
    void ping();

    ClientStatus status();

    void addObserver(CallObserver observer);

    AsyncKvClient async();

    /** Ends the watches and gives the lease back, so that its keys go at once. */
    @Override
    void close();
}
