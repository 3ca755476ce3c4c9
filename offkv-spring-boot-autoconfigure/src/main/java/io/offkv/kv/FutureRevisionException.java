package io.offkv.kv;

/** The store has not reached the revision that was asked for. */
public final class FutureRevisionException extends KvException {

    public FutureRevisionException(long revision) {
        super("The store has not reached revision " + revision);
    }
}
