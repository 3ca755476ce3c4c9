package io.offkv.coordination;

/** Hears of each wait for a lock as it ends, on the thread that waited. It must be quick and must not throw. */
@FunctionalInterface
public interface LockObserver {

    /** How a wait ended. */
    enum Outcome {
        ACQUIRED,
        BUSY,
        INTERRUPTED,
        FAILED
    }

    void onWait(boolean shared, Outcome outcome, long nanos);
}
