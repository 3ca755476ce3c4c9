package io.offkv.store.consul;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;

/**
 * The subtrees whose paths begin with one stem, and what was last read of them. Consul selects keys by plain prefix,
 * so under the stem {@code shop} there may also be strangers such as {@code shop-admin/}.
 */
final class Range {

    /** Beyond this, asking whether a range has changed is cheaper than reading it. */
    private static final int LARGE_BYTES = 32 * 1024;

    private static final int BYTES_AROUND_A_VALUE = 128;

    final String stem;
    final List<String> tops = new ArrayList<>();

    /** From before the rows were read. */
    private Outline outline = new Outline(0, Set.of());

    private Map<String, Row> rows = Map.of();
    private long bytes;
    private boolean outdated = true;

    Range(String stem) {
        this.stem = stem;
    }

    Outline outline() {
        return outline;
    }

    boolean isOutdated() {
        return outdated;
    }

    boolean isLarge() {
        return bytes > LARGE_BYTES;
    }

    void observe(Outline seen) {
        outdated |= seen.isEmpty() ? !rows.isEmpty() : !seen.equals(outline);
        outline = seen;
    }

    /** Whether a listing of some wider stem shows this range as it was read. */
    boolean matches(NavigableMap<String, Row> listing) {
        int found = 0;
        for (Row row : listing.tailMap(stem).values()) {
            if (!row.path().startsWith(stem)) {
                break;
            }
            if (owns(row.path())) {
                found++;
                if (!row.equals(rows.get(row.path()))) {
                    return false;
                }
            }
        }
        return found == rows.size();
    }

    /** Whether there are strangers to avoid, and the outline tells which tops exist, as a read around them needs. */
    boolean canAvoidStrangers() {
        return !outline.names().stream().allMatch(this::owns)
                && tops.stream().allMatch(top -> top.indexOf('/', stem.length()) < 0);
    }

    private boolean owns(String path) {
        for (String top : tops) {
            if (Layout.isWithin(path, top)) {
                return true;
            }
        }
        return false;
    }

    /** Takes its own rows from those read, and adds how they differ from the last ones. */
    void update(List<Row> read, Delta delta) {
        Map<String, Row> next = new HashMap<>(2 * rows.size());
        int kept = 0;
        bytes = 0;
        for (Row row : read) {
            if (owns(row.path()) && next.put(row.path(), row) == null) {
                bytes += row.encodedValue().length() + BYTES_AROUND_A_VALUE;
                Row before = rows.get(row.path());
                kept += before == null ? 0 : 1;
                if (!row.equals(before)) {
                    delta.written().add(row);
                }
            }
        }
        if (kept < rows.size()) {
            rows.keySet().stream().filter(path -> !next.containsKey(path)).forEach(delta.erased()::add);
        }
        rows = next;
        outdated = false;
    }

    /** Whether the last read found a key below the top, which it takes the right to list to see. */
    boolean sawKeysBelow(String top) {
        String below = Layout.below(top);
        return rows.keySet().stream().anyMatch(path -> path.startsWith(below));
    }
}
