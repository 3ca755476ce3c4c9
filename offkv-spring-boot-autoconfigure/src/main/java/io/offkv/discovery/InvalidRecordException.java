package io.offkv.discovery;

/** An instance's record cannot be used. The message names the fault and quotes no value. */
final class InvalidRecordException extends IllegalArgumentException {

    InvalidRecordException(String fault) {
        super(fault);
    }
}
