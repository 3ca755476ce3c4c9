package io.offkv.coordination;

import java.time.Instant;

/**
 * A lock that a thread of this process holds.
 *
 * @param shared whether it is a read lock
 * @param thread the name of the thread
 */
public record HeldLock(String name, boolean shared, long token, String thread, Instant since) {}
