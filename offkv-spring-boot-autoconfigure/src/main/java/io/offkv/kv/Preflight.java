package io.offkv.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.offkv.kv.spi.Limits;
import io.offkv.kv.spi.Step;
import java.util.List;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;

/** The checks that a call passes before anything is sent. */
final class Preflight {

    private final String store;
    private final Limits limits;

    Preflight(String store, Limits limits) {
        this.store = store;
        this.limits = limits;
    }

    /** Returns the key's size in bytes. */
    int checkKey(String key) {
        int bytes = key.getBytes(UTF_8).length;
        atMost("A key", bytes, limits.keyBytes(), "bytes");
        Keys.check(key);
        return bytes;
    }

    void checkWritable(String key) {
        if (key.equals(Keys.ROOT)) {
            throw new InvalidKeyException("The root has only children: it cannot be written, checked or erased");
        }
    }

    void check(List<Step> steps) {
        atMost("The transaction", steps.size(), limits.steps(), "steps");
        long bytes = 0;
        for (Step step : steps) {
            bytes += checkKey(step.key()) + (long) step.value().length;
            checkWritable(step.key());
            if (step.value().length > limits.valueBytes()) {
                throw tooLarge("The value for " + step.key(), step.value().length, limits.valueBytes(), "bytes");
            }
            if (step.version() < 0) {
                throw new InvalidTxnException("The version given for " + step.key() + " is negative");
            }
        }
        atMost("The transaction", bytes, limits.txnBytes(), "bytes of keys and values");
        if (steps.size() > 1) {
            checkOverlap(steps);
        }
    }

    static void checkRevision(long revision) {
        if (revision <= 0) {
            throw new KvException("A revision is above 0, and " + revision + " is not");
        }
    }

    private static void checkOverlap(List<Step> steps) {
        NavigableMap<String, Step> written = new TreeMap<>();
        for (Step step : steps) {
            if (step.kind() != Step.Kind.CHECK && written.put(step.key(), step) != null) {
                throw new InvalidTxnException("The transaction writes " + step.key() + " twice");
            }
        }
        for (Step step : steps) {
            if (step.kind() == Step.Kind.ERASE) {
                SortedMap<String, Step> below = Keys.below(written, step.key());
                if (!below.isEmpty()) {
                    throw new InvalidTxnException("The transaction writes " + below.firstKey() + " under " + step.key()
                            + ", which it erases");
                }
            }
        }
    }

    private void atMost(String what, long size, int limit, String unit) {
        if (size > limit) {
            throw tooLarge(what, size, limit, unit);
        }
    }

    private LimitExceededException tooLarge(String what, long size, int limit, String unit) {
        return new LimitExceededException(
                what + " has " + size + " " + unit + "; the limit on " + store + " is " + limit);
    }
}
