package io.offkv.store.postgres;

import io.offkv.kv.Entry;
import io.offkv.kv.Keys;
import io.offkv.kv.KvException;
import io.offkv.kv.Snapshot;
import io.offkv.kv.spi.Prefix;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The reads. Each is one statement, and so sees one instant. A subtree is its stem and the keys from stem + '/' up to
 * stem + '0'; the stem of the root is empty.
 */
final class Queries {

    /** How many revisions one read of changes covers at most. */
    private static final int PAGE = 256;

    private static final String ENTRY =
            "select key, value, revision, created, lease is not null, offkv.has_lapsed(lease) from offkv.entry ";

    private static final String GET = ENTRY + "where key = ?";

    private static final String GET_ALL = ENTRY + "where key = any (?::text[])";

    private static final String CHILDREN = """
            select key, offkv.has_lapsed(lease) from offkv.entry where key = ?
            union all select key, offkv.has_lapsed(lease) from offkv.entry where parent = ?""";

    private static final String TREES = Position.beside("select e.* from unnest(?::text[]) stem, lateral (" + ENTRY
            + "where key = stem union all " + ENTRY + "where key > stem || '/' and key < stem || '0' offset 0) e");

    private static final String VERSION_AT = """
            select key, value, revision, created, leased from offkv.history
            where key = wanted.key and revision <= ? order by revision desc limit 1""";

    private static final String GET_AT = pastOf("select ?::text as key");

    /** Steps from key to key through the index, so the cost does not grow with the number of their versions. */
    private static final String TREE_AT = pastOf("""
            with recursive below (key) as (
                select (? || '/') collate "C"
                union all
                select (select h.key from offkv.history h where h.key > below.key and h.key < ? || '0' order by h.key limit 1)
                from below where key is not null)
            select key from below union all select ?""");

    private static final String CHANGES = Position.beside("""
            select key, value, revision, created, leased from offkv.history
            where revision > ? and revision <= ? and (key || '/') ^@ any (?::text[])""");

    record Trees(Position position, Snapshot snapshot) {}

    /** What one revision did. */
    record Revision(List<Entry> written, List<String> erased) {}

    /** All changes up to {@code end}, by revision. */
    record Page(Position position, long end, NavigableMap<Long, Revision> revisions) {

        boolean isLast() {
            return end == position.revision();
        }
    }

    private final Prefix prefix;

    Queries(Prefix prefix) {
        this.prefix = prefix;
    }

    private static String pastOf(String keys) {
        return Position.beside(
                "select v.* from (" + keys + ") wanted, lateral (" + VERSION_AT + ") v where v.value is not null");
    }

    Optional<Entry> get(Session session, String key) throws SQLException {
        return live(
                session,
                lapses -> session.query(
                        GET,
                        rows -> rows.next() && lapses.isLive(rows, 6) ? Optional.of(entry(rows)) : Optional.empty(),
                        prefix.pathOf(key)));
    }

    /** The entries of those keys that exist. */
    Map<String, Entry> getAll(Session session, List<String> keys) throws SQLException {
        Object paths = keys.stream().map(prefix::pathOf).toArray(String[]::new);
        return live(
                session,
                lapses -> session.query(
                        GET_ALL,
                        rows -> {
                            Map<String, Entry> found = new HashMap<>();
                            while (rows.next()) {
                                if (lapses.isLive(rows, 6)) {
                                    Entry entry = entry(rows);
                                    found.put(entry.key(), entry);
                                }
                            }
                            return found;
                        },
                        paths));
    }

    Optional<List<String>> children(Session session, String key) throws SQLException {
        String stem = stemOf(key);
        return live(
                session,
                lapses -> session.query(
                        CHILDREN,
                        rows -> {
                            List<String> keys = new ArrayList<>();
                            while (rows.next()) {
                                if (lapses.isLive(rows, 2)) {
                                    keys.add(prefix.keyOf(rows.getString(1)));
                                }
                            }
                            return keys.remove(key) || !keys.isEmpty() ? Optional.of(keys) : Optional.empty();
                        },
                        stem,
                        stem));
    }

    Trees trees(Session session, List<String> keys) throws SQLException {
        Object stems = keys.stream().map(this::stemOf).toArray(String[]::new);
        return live(
                session,
                lapses -> session.query(
                        TREES,
                        rows -> {
                            List<Entry> entries = new ArrayList<>();
                            Position position = forEach(rows, () -> {
                                if (lapses.isLive(rows, 6)) {
                                    entries.add(entry(rows));
                                }
                            });
                            return new Trees(position, Snapshot.of(position.revision(), entries));
                        },
                        stems));
    }

    Optional<Entry> getAt(Session session, String key, long revision) throws SQLException {
        return session.query(GET_AT, rows -> past(rows, revision), prefix.pathOf(key), revision)
                .find(key);
    }

    Snapshot treeAt(Session session, String key, long revision) throws SQLException {
        String stem = stemOf(key);
        return session.query(TREE_AT, rows -> past(rows, revision), stem, stem, stem, revision);
    }

    Page changes(Session session, Collection<String> keys, long after) throws SQLException {
        String[] folders = keys.stream().map(key -> stemOf(key) + "/").toArray(String[]::new);
        Session.Reader<Page> reader = rows -> {
            NavigableMap<Long, Revision> revisions = new TreeMap<>();
            Position position = forEach(rows, () -> {
                Revision revision = revisions.computeIfAbsent(
                        rows.getLong(3), number -> new Revision(new ArrayList<>(), new ArrayList<>()));
                if (rows.getLong(4) == 0) {
                    revision.erased.add(prefix.keyOf(rows.getString(1)));
                } else {
                    revision.written.add(entry(rows));
                }
            });
            return new Page(position, Math.min(position.revision(), after + PAGE), revisions);
        };
        return session.query(CHANGES, reader, after, after + PAGE, folders);
    }

    private Snapshot past(ResultSet rows, long revision) throws SQLException {
        List<Entry> entries = new ArrayList<>();
        KvException fault = forEach(rows, () -> entries.add(entry(rows))).faultOf(revision);
        if (fault != null) {
            throw fault;
        }
        return Snapshot.of(revision, entries);
    }

    private interface RowAction {
        void run() throws SQLException;
    }

    private static Position forEach(ResultSet rows, RowAction action) throws SQLException {
        rows.next();
        Position position = Position.of(rows);
        if (rows.getString(1) != null) {
            do {
                action.run();
            } while (rows.next());
        }
        return position;
    }

    private Entry entry(ResultSet row) throws SQLException {
        return new Entry(
                prefix.keyOf(row.getString(1)), row.getBytes(2), row.getLong(3), row.getLong(4), row.getBoolean(5));
    }

    private String stemOf(String key) {
        return key.equals(Keys.ROOT) ? prefix.path() : prefix.pathOf(key);
    }

    private interface LiveRead<T> {
        T run(Lapses lapses) throws SQLException;
    }

    /**
     * A read that meets a lapsed lease has it reaped and starts over, so that it agrees with the history and with a
     * renewal that was just being committed. If the keys are still there, it only leaves them out.
     */
    private static <T> T live(Session session, LiveRead<T> read) throws SQLException {
        Lapses lapses = new Lapses();
        T result = read.run(lapses);
        if (!lapses.met) {
            return result;
        }
        Upkeep.reap(session);
        return read.run(lapses);
    }

    private static final class Lapses {

        boolean met;

        boolean isLive(ResultSet row, int lapsedColumn) throws SQLException {
            boolean lapsed = row.getBoolean(lapsedColumn);
            met |= lapsed;
            return !lapsed;
        }
    }
}
