package io.offkv.kv;

/** Hears one watch, one call at a time. It may block or throw without harm to anything else. */
@FunctionalInterface
public interface WatchListener {

    void onChange(WatchEvent event);

    /**
     * The watch has lost the store and keeps trying. Only a watch from a revision can end this way, with a
     * {@link CompactedException} or {@link FutureRevisionException}.
     */
    default void onError(KvException error) {}

    /** The store answers again after {@link #onError}. If anything changed meanwhile, {@link #onChange} follows. */
    default void onRecovered() {}
}
