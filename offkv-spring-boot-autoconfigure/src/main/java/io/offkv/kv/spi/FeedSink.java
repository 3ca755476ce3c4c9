package io.offkv.kv.spi;

import io.offkv.kv.Entry;
import io.offkv.kv.KvException;
import io.offkv.kv.Snapshot;
import java.util.Collection;

/**
 * Takes a feed's reports, one at a time and in order. Its methods are quick and run no user code, so a driver's
 * thread may call them, also before {@link Store#watch} has returned.
 */
public interface FeedSink {

    /** The whole present state. Comes first, and again whenever that suits the store; the client finds what differs. */
    void snapshot(Snapshot snapshot);

    /** One or more whole transactions. {@code erased} names every key that went, and none that is in {@code written}. */
    void changed(long revision, Collection<Entry> written, Collection<String> erased);

    /**
     * The feed is dead, or can no longer be sure that it is not. The client closes it and opens another, with backoff.
     * A feed must notice a silent connection by itself.
     */
    void failed(KvException error);
}
