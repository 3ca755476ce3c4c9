package io.offkv.kv.spi;

import io.offkv.kv.TxnFailedException.Reason;

/** A store's answer to a transaction. */
public sealed interface Outcome {

    /** Every step was applied, and every key written has this version. It is of no meaning if none was written. */
    record Applied(long version) implements Outcome {}

    /** Nothing was applied, and this is the first step that could not be. */
    record Refused(int index, Reason reason) implements Outcome {}
}
