package io.offkv.config;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Why a change cannot go live. It has no cause, because Spring's and the parsers' messages quote values. */
final class Refusal extends RuntimeException {

    private final @Nullable String key;
    private final transient Set<String> involved;

    /**
     * Makes a refusal.
     *
     * @param key the key at fault, if one is known
     * @param involved the folded names of which a change might cure it
     */
    Refusal(@Nullable String key, String reason, Set<String> involved) {
        super(reason, null, false, false);
        this.key = key;
        this.involved = involved;
    }

    @Nullable
    String key() {
        return key;
    }

    String reason() {
        return requireNonNull(getMessage());
    }

    Set<String> involved() {
        return involved;
    }
}
