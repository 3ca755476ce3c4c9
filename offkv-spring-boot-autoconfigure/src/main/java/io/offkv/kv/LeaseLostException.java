package io.offkv.kv;

/** The lease that a key was to be created under has ended. Nothing was written. */
public final class LeaseLostException extends KvException {

    public LeaseLostException() {
        super("The lease has ended");
    }
}
