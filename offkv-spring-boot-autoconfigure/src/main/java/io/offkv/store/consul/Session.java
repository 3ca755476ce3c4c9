package io.offkv.store.consul;

import com.google.gson.stream.JsonReader;
import io.offkv.kv.KvException;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.StoreLease;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A lease. Consul ends a node's sessions at once when its agent leaves, which would free a lock while its holder still
 * trusts it. So sessions belong to a catalog node that has no agent and no health check, and only their TTL ends them.
 */
final class Session implements StoreLease {

    private static final String NODE = "offkv-sessions";
    private static final String NO_NODE = "Missing node registration";
    private static final String BAD_TTL = "Invalid Session TTL";
    private static final Pattern LEAST_TTL = Pattern.compile("between \\[((?:\\d+h)?(?:\\d+m)?[\\d.]+s)=");

    private final Http http;
    private final Executor executor;
    private final String id;
    private final Duration ttl;

    private Session(Http http, Executor executor, String id, Duration ttl) {
        this.http = http;
        this.executor = executor;
        this.id = id;
        this.ttl = ttl;
    }

    /** The executor must never make a task wait. */
    static CompletableFuture<StoreLease> grant(Http http, Executor executor, Duration wanted, Call call) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return create(http, executor, wanted, call);
                    } catch (PermissionDeniedException e) {
                        throw new PermissionDeniedException(
                                "A lease needs write rights for the session and the node \"" + NODE + "\". "
                                        + e.getMessage(),
                                e);
                    }
                },
                executor);
    }

    private static Session create(Http http, Executor executor, Duration wanted, Call call) {
        Duration ttl = wanted;
        while (true) {
            Reply reply = http.ask("/v1/session/create", definition(ttl), call, NO_NODE, BAD_TTL);
            if (reply.status() == Reply.OK) {
                return new Session(
                        http,
                        executor,
                        Json.parse(reply, json -> Json.member(json, "ID", JsonReader::nextString)),
                        ttl);
            }
            if (reply.body().contains(NO_NODE)) {
                http.ask("/v1/catalog/register", "{\"Node\":\"" + NODE + "\",\"Address\":\"127.0.0.1\"}", call);
            } else {
                ttl = longerThan(ttl, reply.body());
            }
        }
    }

    private static String definition(Duration ttl) {
        return "{\"Name\":\"offkv\",\"Node\":\"" + NODE + "\",\"TTL\":\"" + ttl.toMillis()
                + "ms\",\"LockDelay\":\"0s\",\"Behavior\":\"delete\",\"Checks\":[],\"NodeChecks\":[]}";
    }

    /** The servers' least TTL is 10 s unless they are set up otherwise, and only their refusal names it. */
    private static Duration longerThan(Duration refused, String refusal) {
        Matcher named = LEAST_TTL.matcher(refusal);
        Duration least = named.find() ? Duration.parse("PT" + named.group(1)) : Duration.ofSeconds(1);
        if (least.compareTo(refused) <= 0) {
            throw new KvException("Consul granted no session: " + refusal);
        }
        return least;
    }

    String id() {
        return id;
    }

    /** Consul waits twice as long, but promises only this. */
    @Override
    public Duration ttl() {
        return ttl;
    }

    @Override
    public CompletableFuture<Boolean> renew(Call call) {
        return CompletableFuture.supplyAsync(
                () -> http.ask("/v1/session/renew/" + id, "", call, id + "' not found")
                                .status()
                        == Reply.OK,
                executor);
    }

    @Override
    public CompletableFuture<?> revoke(Call call) {
        return CompletableFuture.supplyAsync(() -> http.ask("/v1/session/destroy/" + id, "", call), executor);
    }
}
