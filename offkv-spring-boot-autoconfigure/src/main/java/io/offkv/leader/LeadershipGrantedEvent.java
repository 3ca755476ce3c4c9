package io.offkv.leader;

/**
 * This instance has begun to lead. An election's events come in order, on a thread of their own.
 *
 * @param election the name of the election
 * @param token the fencing token of the term
 */
public record LeadershipGrantedEvent(String election, long token) {}
