package io.offkv.leader;

/**
 * This instance has ceased to lead. If it steps down of its own accord, listeners have five seconds before its successor
 * is let in; otherwise the successor may be leading already.
 *
 * @param election the name of the election
 * @param token the fencing token of the term that ended
 */
public record LeadershipRevokedEvent(String election, long token) {}
