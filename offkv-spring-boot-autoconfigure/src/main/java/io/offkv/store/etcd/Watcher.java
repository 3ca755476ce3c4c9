package io.offkv.store.etcd;

import io.etcd.jetcd.api.WatchCreateRequest;
import io.etcd.jetcd.api.WatchResponse;
import io.offkv.kv.CompactedException;
import io.offkv.kv.KvException;
import io.offkv.kv.StoreUnavailableException;

/** etcd's watch of one range. It lives on the event thread, and says nothing more once it has failed or is closed. */
final class Watcher {

    interface Listener {

        /** For a watch of the present: every event after this revision will come. */
        void created(long revision);

        /** Whole revisions, in order; or no events, and a revision up to which none are missing. */
        void received(WatchResponse response);

        /** With a {@link CompactedException} if events were lost to compaction. */
        void failed(KvException error);
    }

    private final WatchCreateRequest request;
    private final Listener listener;
    private Runnable release = () -> {};
    private boolean closed;

    Watcher(WatchCreateRequest request, Listener listener) {
        this.request = request;
        this.listener = listener;
    }

    WatchCreateRequest request() {
        return request;
    }

    boolean isClosed() {
        return closed;
    }

    /** {@code release} frees what the server holds for this watch. */
    void created(long revision, Runnable release) {
        if (closed) {
            release.run();
        } else {
            this.release = release;
            listener.created(revision);
        }
    }

    void received(WatchResponse response) {
        if (response.getCompactRevision() != 0) {
            fail(new CompactedException(response.getCompactRevision() - 1));
        } else if (response.getCanceled()) {
            fail(new StoreUnavailableException("etcd ended the watch: " + response.getCancelReason()));
        } else {
            listener.received(response);
        }
    }

    void fail(KvException error) {
        if (!closed) {
            close();
            listener.failed(error);
        }
    }

    void close() {
        if (!closed) {
            closed = true;
            release.run();
        }
    }
}
