package io.offkv.kv.spi;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Pauses between tries. They double up to a cap, and are jittered so that a fleet does not return in step. */
public final class Backoff {

    private static final long FIRST_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long CAP_NANOS = TimeUnit.SECONDS.toNanos(1);

    private Backoff() {}

    /** The pause after this many failures in a row, counted from 1. */
    public static long nanosAfter(int failures) {
        long ceiling = Math.min(CAP_NANOS, FIRST_NANOS << Math.min(failures - 1, 20));
        return ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1);
    }
}
