package io.offkv.kv;

/** A step of a transaction was refused, so no step was applied. */
public final class TxnFailedException extends KvException {

    /** Why a step was refused. */
    public enum Reason {
        ENTRY_EXISTS("the key exists already"),
        NO_ENTRY("the key does not exist"),
        NO_PARENT("its parent does not exist"),
        LEASED_PARENT("its parent is leased"),
        VERSION_MISMATCH("the key has another version");

        private final String text;

        Reason(String text) {
            this.text = text;
        }
    }

    private final int failedIndex;
    private final Reason reason;

    TxnFailedException(int failedIndex, String key, Reason reason) {
        super("Step " + failedIndex + " of the transaction, on " + key + ", failed: " + reason.text);
        this.failedIndex = failedIndex;
        this.reason = reason;
    }

    /** The first step that failed, counting all steps from 0. */
    public int failedIndex() {
        return failedIndex;
    }

    public Reason reason() {
        return reason;
    }
}
