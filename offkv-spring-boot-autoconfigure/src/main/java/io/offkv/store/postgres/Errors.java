package io.offkv.store.postgres;

import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvException;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.StoreUnavailableException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** The driver's errors as the client's. They are never kept as causes, since a server's details can quote a row. */
final class Errors {

    private static final Pattern MISSING_SCHEMA = Pattern.compile("3F000|42P01|42883");

    /** Connection, read-only server, rollback, resources, lock not available, shutdown or cancel, system. */
    private static final Pattern PASSING = Pattern.compile("08...|25006|40...|53...|55P03|57...|58...");

    /** The driver and PgBouncer refuse a login with a connection error. */
    private static final Pattern FAILED_LOGIN = Pattern.compile("password|authentication|no such user");

    private Errors() {}

    static boolean isMissingSchema(SQLException error) {
        return MISSING_SCHEMA.matcher(state(error)).matches();
    }

    static boolean isLockTimeout(SQLException error) {
        return state(error).equals("55P03");
    }

    /** Whether the session is of no more use. A new one finds the primary, and creates a missing schema. */
    static boolean endsSession(SQLException error, Session session) {
        return !isAnswer(error, session)
                || isMissingSchema(error)
                || state(error).equals("25006");
    }

    static KvException ofWrite(SQLException error, Session session) {
        return isAnswer(error, session)
                ? of(error, session)
                : new OutcomeUnknownException(describe(error, session) + "; the write may have happened");
    }

    static KvException ofConnect(SQLException error, Session session) {
        String text = describe(error, session);
        if (state(error).equals("3D000")) {
            return new InvalidSettingsException(text);
        }
        boolean rejected = state(error).equals("08004") || state(error).equals("08P01");
        return rejected && FAILED_LOGIN.matcher(text).find()
                ? new PermissionDeniedException(text)
                : refusalOr(error, text, new StoreUnavailableException(text));
    }

    static KvException ofInstall(SQLException error, Session session) {
        if (state(error).equals("25006")) {
            return new StoreUnavailableException(session.address + " is a standby, or read-only");
        }
        String text = "The schema offkv is missing and could not be created: " + describe(error, session)
                + ". Its owner can apply io/offkv/store/postgres/schema.sql from offkv's jar";
        return refusalOr(error, text, isPassing(error) ? new StoreUnavailableException(text) : new KvException(text));
    }

    /** For a call that did not happen, or that can do no harm twice. */
    static KvException of(SQLException error, Session session) {
        if (isLockTimeout(error)) {
            return lockHeld();
        }
        String text = describe(error, session);
        boolean passing = isPassing(error) || endsSession(error, session);
        return refusalOr(error, text, passing ? new StoreUnavailableException(text) : new KvException(text));
    }

    static KvException lockHeld() {
        return new StoreUnavailableException(
                "another transaction holds a lock that offkv needs; look for one left open after offkv.put");
    }

    private static KvException refusalOr(SQLException error, String text, KvException otherwise) {
        return state(error).startsWith("28") || state(error).equals("42501")
                ? new PermissionDeniedException(text)
                : otherwise;
    }

    /** A server that reports an error and is then ready for more has rolled back. */
    private static boolean isAnswer(SQLException error, Session session) {
        return serverMessage(error) != null && session.isOpen() && !state(error).startsWith("08");
    }

    private static boolean isPassing(SQLException error) {
        return PASSING.matcher(state(error)).matches();
    }

    private static String describe(SQLException error, Session session) {
        ServerErrorMessage server = serverMessage(error);
        if (server != null) {
            return session.address + " said: " + server.getMessage() + " (" + state(error) + ")";
        }
        if (session.hasTimedOut()) {
            return session.address + " did not answer in time";
        }
        Throwable cause = error.getCause();
        return session.address + ": " + error.getMessage() + (cause instanceof IOException ? " (" + cause + ")" : "");
    }

    private static @Nullable ServerErrorMessage serverMessage(SQLException error) {
        return error instanceof PSQLException known ? known.getServerErrorMessage() : null;
    }

    private static String state(SQLException error) {
        return Objects.requireNonNullElse(error.getSQLState(), "");
    }
}
