package io.offkv.coordination;

/**
 * Who leads an election, according to the store.
 *
 * @param id the name that the instance gave itself, which need not be unique
 * @param token the fencing token of its term
 * @param self whether it is the candidate that asked
 */
public record Leader(String id, long token, boolean self) {}
