package io.offkv.store.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.StoreUnavailableException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.Optional;

/** Makes a new connection fit for use: on the primary, with a schema that this release knows. */
final class Handshake {

    private static final int SCHEMA_VERSION = 1;

    /**
     * A pooler makes up the process id that it tells the driver. Its sessions are shared, so nothing is set there.
     * Elsewhere, plans made for empty tables must do for full ones, and the server must soon let go of a lost client.
     */
    private static final String GREETING = """
            select version, pg_is_in_recovery(), pg_backend_pid() <> ?, case when pg_backend_pid() = ? then
                set_config('default_transaction_isolation', 'read committed', false)
                || set_config('plan_cache_mode', 'force_generic_plan', false)
                || set_config('enable_seqscan', 'off', false)
                || set_config('enable_bitmapscan', 'off', false)
                || set_config('tcp_keepalives_idle', '10', false)
                || set_config('tcp_keepalives_interval', '5', false)
                || set_config('tcp_keepalives_count', '3', false)
                || set_config('jit', 'off', false) end
            from offkv.schema_version""";

    private record Greeting(int version, boolean standby, boolean behindPooler) {}

    private Handshake() {}

    static Session perform(Session session) throws SQLException {
        session.connect();
        int prepareThreshold = session.driver().getPrepareThreshold();
        // Named statements collide on a pooler's shared sessions.
        session.driver().setPrepareThreshold(0);
        Greeting greeting = greet(session).orElse(null);
        if (greeting == null) {
            greeting = install(session);
        }
        if (greeting.standby) {
            throw new StoreUnavailableException(session.address + " is a standby");
        }
        if (greeting.version > SCHEMA_VERSION) {
            throw new InvalidSettingsException("The schema offkv has version " + greeting.version
                    + ", and this release of offkv knows only up to " + SCHEMA_VERSION + ". Upgrade offkv");
        }
        if (greeting.behindPooler) {
            session.markBehindPooler();
        } else {
            session.driver().setPrepareThreshold(prepareThreshold);
        }
        return session;
    }

    /** Nothing if there is no schema. */
    private static Optional<Greeting> greet(Session session) throws SQLException {
        int pid = session.driver().getBackendPID();
        try {
            return session.query(
                    GREETING,
                    rows -> rows.next()
                            ? Optional.of(new Greeting(rows.getInt(1), rows.getBoolean(2), rows.getBoolean(3)))
                            : Optional.empty(),
                    pid,
                    pid);
        } catch (SQLException e) {
            if (Errors.isMissingSchema(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static Greeting install(Session session) throws SQLException {
        String encoding = session.driver().getParameterStatus("server_encoding");
        if (!"UTF8".equals(encoding)) {
            throw new InvalidSettingsException("offkv needs a database in UTF8, and this one is in " + encoding);
        }
        if (session.ask("select current_setting('server_version_num')::integer < 130000")) {
            throw new InvalidSettingsException("offkv needs PostgreSQL 13 or later");
        }
        try {
            session.execute(script());
            return greet(session).orElseThrow(() -> new StoreUnavailableException("the schema offkv was dropped"));
        } catch (SQLException e) {
            session.execute("rollback");
            // Of clients that start at once, all but the first find the tables there when they get the lock.
            return greet(session).orElseThrow(() -> Errors.ofInstall(e, session));
        }
    }

    private static String script() {
        try (InputStream script = requireNonNull(Handshake.class.getResourceAsStream("schema.sql"))) {
            return new String(script.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
