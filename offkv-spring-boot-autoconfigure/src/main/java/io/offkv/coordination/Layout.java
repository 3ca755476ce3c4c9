package io.offkv.coordination;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.offkv.kv.Entry;
import io.offkv.kv.InvalidKeyException;
import io.offkv.kv.Keys;
import io.offkv.kv.LimitExceededException;
import java.net.URLEncoder;
import java.util.UUID;

/**
 * The keys of locks and elections. Instances of different releases meet in them, so they must not change.
 *
 * <p>A queue is a folder. Each place in it is a leased child, {@code w-<id>} or, if shared, {@code r-<id>}, whose value
 * names its owner. A lock's folder may hold the creation version of an exclusive place that has had its turn.
 */
public final class Layout {

    static final String LOCKS = "/locks";

    /** How many callers can share one place. Their tokens are its creation version followed by two digits. */
    static final int SEATS = 100;

    private static final String SHARED = "r-";
    private static final String EXCLUSIVE = "w-";

    /** Three names and the rest of a key stay within what every store takes. */
    private static final int LONGEST_ELECTION_NAME = 300;

    private static final int LONGEST_LOCK_NAME = 900;

    private Layout() {}

    static String lock(String name) {
        return Keys.child(LOCKS, segment("lock", name, LONGEST_LOCK_NAME));
    }

    static String candidates(String application, String election) {
        return election(application, election) + "/queue";
    }

    /** The key that records the latest tick of a cron job. */
    public static String tick(String application, String election, String job) {
        return election(application, election) + "/ticks/" + segment("job", job, LONGEST_ELECTION_NAME);
    }

    static String newPlace(String folder, boolean shared) {
        return Keys.child(folder, (shared ? SHARED : EXCLUSIVE) + UUID.randomUUID());
    }

    static boolean isPlace(Entry entry, String folder) {
        return entry.isLeased() && Keys.parent(entry.key()).equals(folder);
    }

    static boolean isShared(String place) {
        return Keys.name(place).startsWith(SHARED);
    }

    static long token(long createdVersion, int seat) {
        return Math.addExact(Math.multiplyExact(createdVersion, SEATS), seat);
    }

    private static String election(String application, String election) {
        return "/leaders/" + segment("application", application, LONGEST_ELECTION_NAME) + "/"
                + segment("election", election, LONGEST_ELECTION_NAME);
    }

    private static String segment(String kind, String name, int longest) {
        if (name.isBlank()) {
            throw new InvalidKeyException("The " + kind + "'s name is blank");
        }
        String encoded = URLEncoder.encode(name, UTF_8);
        if (encoded.length() > longest) {
            throw new LimitExceededException("The " + kind + "'s name has " + encoded.length()
                    + " characters when URL-encoded; the limit is " + longest);
        }
        return encoded.equals(".") || encoded.equals("..") ? encoded.replace(".", "%2E") : encoded;
    }
}
