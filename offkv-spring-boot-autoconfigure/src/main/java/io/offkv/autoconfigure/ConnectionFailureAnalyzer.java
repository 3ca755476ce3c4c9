package io.offkv.autoconfigure;

import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvException;
import io.offkv.kv.MissingDriverException;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.StoreUnavailableException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Says what to do when the app cannot start because of its store. */
final class ConnectionFailureAnalyzer extends AbstractFailureAnalyzer<KvException> {

    private static final String EXAMPLES = """
                offkv.url=zk://host1:2181,host2:2181/prefix
                offkv.url=etcd://host1:2379,host2:2379/prefix
                offkv.url=consul://host:8500/prefix
                offkv.url=postgresql://user@host:5432/database
                offkv.url=mem://test   (in tests)
            """;

    @Override
    protected @Nullable FailureAnalysis analyze(Throwable rootFailure, KvException cause) {
        String action = actionFor(cause);
        return action == null ? null : new FailureAnalysis(cause.getMessage() + ".", action, cause);
    }

    private static @Nullable String actionFor(KvException cause) {
        if (cause instanceof MissingUrlException) {
            return "Set it to your store, in one of these forms:\n\n" + EXAMPLES
                    + "\nThere is no default, since an in-memory store would make every instance the leader. "
                    + "To run without offkv, set offkv.enabled=false.";
        }
        if (cause instanceof InvalidSettingsException) {
            return "Correct the offkv.* properties. The URL has one of these forms:\n\n" + EXAMPLES;
        }
        if (cause instanceof MissingDriverException missing) {
            return "Add " + missing.artifact() + " to the app's dependencies, or stop excluding it from the starter.";
        }
        if (cause instanceof StoreUnavailableException) {
            return "Check that the store runs, that offkv.url has its host and port, and that offkv.ssl.bundle is set "
                    + "if and only if it speaks TLS. To wait longer, raise offkv.timeout. To start without the store, "
                    + "set offkv.config.optional=true or offkv.config.cache-dir.";
        }
        if (cause instanceof PermissionDeniedException) {
            return "Check offkv.username and offkv.password, or offkv.token, and the rights that they have in the store.";
        }
        return null;
    }
}
