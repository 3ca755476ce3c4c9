package io.offkv.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares property names as loosely as any reader might. */
final class Names {

    /** Stands above every name. */
    static final String ALL = "";

    /** What decides where configuration comes from is not taken from the store. */
    private static final Set<String> LOCAL_ONLY = Stream.of(
                    "offkv.enabled",
                    "offkv.url",
                    "offkv.timeout",
                    "offkv.session-ttl",
                    "offkv.username",
                    "offkv.password",
                    "offkv.token",
                    "offkv.ssl",
                    "offkv.config",
                    "spring.config",
                    "spring.profiles",
                    "spring.main.sources")
            .map(Names::fold)
            .collect(Collectors.toUnmodifiableSet());

    private Names() {}

    /** Gives one text for all names that Boot's relaxed binding takes for the same, and for a few more. */
    static String fold(String name) {
        char[] folded = new char[name.length()];
        int length = 0;
        boolean newElement = false;
        for (int i = 0; i < name.length(); i++) {
            char c = Character.toLowerCase(name.charAt(i));
            if (c == '.' || c == '[' || c == ']') {
                newElement = length > 0;
            } else if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
                if (newElement) {
                    folded[length++] = '.';
                    newElement = false;
                }
                folded[length++] = c;
            }
        }
        return new String(folded, 0, length);
    }

    /** A folded name, then its ancestors, down to {@link #ALL}. */
    static List<String> lineage(String folded) {
        List<String> lineage = new ArrayList<>();
        for (int end = folded.length(); end > 0; end = folded.lastIndexOf('.', end - 1)) {
            lineage.add(folded.substring(0, end));
        }
        lineage.add(ALL);
        return lineage;
    }

    /** Whether the name is one of these folded names, or below one. */
    static boolean isCovered(String name, Set<String> folded) {
        for (String candidate : lineage(fold(name))) {
            if (folded.contains(candidate)) {
                return true;
            }
        }
        return false;
    }

    static boolean isLocalOnly(String folded) {
        return (folded.startsWith("offkv.") || folded.startsWith("spring.")) && isCovered(folded, LOCAL_ONLY);
    }
}
