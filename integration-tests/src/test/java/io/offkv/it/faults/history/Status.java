package io.offkv.it.faults.history;

import java.io.Serializable;
import java.util.Map;

/**
 * Where a client stands.
 *
 * @param progress for each kind of work, when its latest successful round began
 * @param views by subject, what the client believes from its watches alone
 */
public record Status(String client, Map<String, Long> progress, Map<String, String> views) implements Serializable {}
