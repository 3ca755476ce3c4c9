package io.offkv.leader;

import org.jspecify.annotations.Nullable;

/**
 * One election as this instance sees it.
 *
 * @param leading whether this instance leads
 * @param leader the leader's id; null if there is none or the store did not say
 * @param token the leader's fencing token, or null likewise
 */
public record ElectionStatus(
        String name,
        boolean leading,
        @Nullable String leader,
        @Nullable Long token) {}
