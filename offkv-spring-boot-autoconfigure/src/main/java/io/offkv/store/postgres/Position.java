package io.offkv.store.postgres;

import io.offkv.kv.CompactedException;
import io.offkv.kv.FutureRevisionException;
import io.offkv.kv.KvException;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Where the store stood when a statement read it.
 *
 * @param oldest the oldest revision that can be read
 * @param incarnation changes when the server restarts or the schema is restored, after which revisions may repeat
 * @param millisToLapse until the first lease lapses unless renewed, and at most a minute
 */
record Position(long revision, long oldest, long incarnation, long millisToLapse) {

    private static final String QUERY = """
            select revision, (select oldest from offkv.retention),
                tableoid::bigint + date_part('epoch', pg_postmaster_start_time())::bigint,
                least(60000, ceil(1000 * date_part('epoch', (select min(expires) from offkv.lease) - clock_timestamp())))::bigint
            from offkv.head where only_row limit 1""";

    /** A query whose rows each end with the position. If it has none, there is one of nulls and the position. */
    static String beside(String query) {
        return "select q.*, p.* from (" + QUERY + ") p left join (" + query + ") q on true";
    }

    static Position of(ResultSet row) throws SQLException {
        int last = row.getMetaData().getColumnCount();
        return new Position(row.getLong(last - 3), row.getLong(last - 2), row.getLong(last - 1), row.getLong(last));
    }

    /** Why a revision cannot be read, or null. */
    @Nullable
    KvException faultOf(long wanted) {
        if (wanted > revision) {
            return new FutureRevisionException(wanted);
        }
        return wanted < oldest ? new CompactedException(wanted) : null;
    }
}
