package io.offkv.kv;

/** The store no longer keeps the revision that was asked for. */
public final class CompactedException extends KvException {

    public CompactedException(long revision) {
        super("Revision " + revision + " was compacted away; read the present state and go on from its revision");
    }
}
