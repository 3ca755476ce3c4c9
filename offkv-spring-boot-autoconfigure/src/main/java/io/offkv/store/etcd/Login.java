package io.offkv.store.etcd;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.etcd.jetcd.api.AuthGrpc;
import io.etcd.jetcd.api.AuthenticateRequest;
import io.etcd.jetcd.api.AuthenticateResponse;
import io.grpc.Channel;
import io.offkv.kv.KvException;
import io.offkv.kv.KvSettings;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The token of one connection. It is not carried over to the next, since a restored etcd answers a token from its lost
 * future by waiting for that future.
 */
final class Login {

    static final String NO_TOKEN = "";

    private static final Logger log = LoggerFactory.getLogger(Login.class);

    private final KvSettings settings;
    private final Channel channel;
    private @Nullable CompletableFuture<String> token;

    Login(KvSettings settings, Channel channel) {
        this.settings = settings;
        this.channel = channel;
    }

    boolean hasCredentials() {
        return settings.username() != null;
    }

    /** Signs in if need be. Fails with a {@link KvException}. */
    synchronized CompletableFuture<String> token() {
        if (token == null || token.isCompletedExceptionally()) {
            token = hasCredentials() ? signIn() : completedFuture(NO_TOKEN);
        }
        return token;
    }

    /** Drops this token, unless another call has replaced it already. */
    synchronized void forget(String stale) {
        if (token != null && !token.isCompletedExceptionally() && stale.equals(token.getNow(null))) {
            token = null;
        }
    }

    private CompletableFuture<String> signIn() {
        AuthenticateRequest request = AuthenticateRequest.newBuilder()
                .setName(requireNonNull(settings.username()))
                .setPassword(requireNonNull(settings.password()))
                .build();
        Call call = Call.async(Connection.GREETING_TIMEOUT);
        return Exchange.send(channel, Rpc.repeatable(AuthGrpc.getAuthenticateMethod(), request), NO_TOKEN, call)
                .thenApply(AuthenticateResponse::getToken)
                .exceptionally(error -> {
                    RpcFailure failure = (RpcFailure) Futures.unwrap(error);
                    if (!failure.isAuthenticationOff()) {
                        throw failure.explain(false, 0);
                    }
                    // Apps must be given their credentials before etcd can be told to demand them.
                    log.warn("etcd at {} has authentication off; the credentials wait until it is on", settings.url());
                    return NO_TOKEN;
                });
    }
}
