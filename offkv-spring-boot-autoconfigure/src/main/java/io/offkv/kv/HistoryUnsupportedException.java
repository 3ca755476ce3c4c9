package io.offkv.kv;

/** The store keeps only its present state. */
public final class HistoryUnsupportedException extends KvException {

    public HistoryUnsupportedException(String store) {
        super(store + " keeps no history; reads and watches at a revision need etcd, PostgreSQL or mem://");
    }
}
