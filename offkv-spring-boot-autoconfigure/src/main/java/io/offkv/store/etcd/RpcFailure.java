package io.offkv.store.etcd;

import io.grpc.Status;
import io.offkv.kv.CompactedException;
import io.offkv.kv.FutureRevisionException;
import io.offkv.kv.KvException;
import io.offkv.kv.LeaseLostException;
import io.offkv.kv.LimitExceededException;
import io.offkv.kv.NoEntryException;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.StoreUnavailableException;
import java.util.Objects;

/** A failed request as gRPC reports it, and what that means. etcd tells most errors apart only by their text. */
final class RpcFailure extends RuntimeException {

    private final transient Status status;
    private final boolean sent;

    /** {@code sent} is false only if no byte of the request can have left. */
    RpcFailure(Status status, boolean sent) {
        super(describe(status, sent), status.getCause(), false, false);
        this.status = status;
        this.sent = sent;
    }

    boolean isTimeout() {
        return status.getCode() == Status.Code.DEADLINE_EXCEEDED;
    }

    /** Whether this member is down, cut off from the others or unable to serve, so that another should be tried. */
    boolean blamesMember() {
        return status.getCode() == Status.Code.UNAVAILABLE && !says("leader changed");
    }

    /** Whether the request was turned away for a reason that signing in again would remove. */
    boolean needsNewToken() {
        return hasStaleToken() || says("user name is empty");
    }

    boolean isAuthenticationOff() {
        return says("authentication is not enabled");
    }

    boolean lacksRight() {
        return status.getCode() == Status.Code.PERMISSION_DENIED;
    }

    KvException explain(boolean writes, long revision) {
        String message = describe(status, sent);
        if (lacksRight()) {
            return new PermissionDeniedException(
                    "etcd denies this user the right to a key or range that the call needs");
        }
        if (says("authentication failed")) {
            return new PermissionDeniedException("etcd refused the user name or password");
        }
        if (says("user name is empty")) {
            return new PermissionDeniedException("etcd demands a user name and password");
        }
        if (says("requested lease not found")) {
            return new LeaseLostException();
        }
        if (says("etcdserver: key not found")) {
            return new NoEntryException("The key to update");
        }
        if (says("has been compacted")) {
            return new CompactedException(revision);
        }
        if (says("is a future revision")) {
            return new FutureRevisionException(revision);
        }
        if (says("too many operations") || says("request is too large") || says("received message larger than max")) {
            return new LimitExceededException(
                    "The request is past this etcd's --max-txn-ops or --max-request-bytes: " + message);
        }
        // "database space exceeded" is unknown too: etcd can apply the write that fills it, and still report that.
        return writes && sent && !wasTurnedAway()
                ? new OutcomeUnknownException("A write to etcd may have happened: " + message, getCause())
                : new StoreUnavailableException(message, getCause());
    }

    private boolean hasStaleToken() {
        return says("invalid auth token") || says("revision of auth store is old") || says("revision in header is old");
    }

    /** etcd gives these answers only for a write that it did not put in its log, or refused when applying it. */
    private boolean wasTurnedAway() {
        return hasStaleToken()
                || says("etcdserver: no leader")
                || says("too many requests")
                || says("not supported for learner")
                || says("raft proposal dropped");
    }

    private boolean says(String text) {
        return status.getDescription() != null && status.getDescription().contains(text);
    }

    private static String describe(Status status, boolean sent) {
        if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
            return "no answer in time";
        }
        Throwable cause = status.getCause();
        String text = cause != null && cause.getMessage() != null
                ? cause.getMessage()
                : Objects.requireNonNullElse(
                        status.getDescription(), status.getCode().name());
        boolean hungUp = text.startsWith("Network closed") || text.startsWith("Connection reset");
        return hungUp && !sent
                ? "the server hung up at once, as it does if it demands TLS or a client certificate"
                : text;
    }
}
