package io.offkv.coordination;

/** A lock or leadership ended before its holder gave it back, so another holder may have been at work meanwhile. */
public final class LockLostException extends IllegalMonitorStateException {

    LockLostException(String folder) {
        super(folder + " is no longer held: it was given back, its lease ended or its key was erased");
    }
}
