package io.offkv.store.etcd;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.etcd.jetcd.api.LeaseGrantRequest;
import io.etcd.jetcd.api.LeaseGrpc;
import io.etcd.jetcd.api.LeaseKeepAliveRequest;
import io.etcd.jetcd.api.LeaseRevokeRequest;
import io.offkv.kv.LeaseLostException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.StoreLease;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** An etcd lease. Each renewal is a stream of its own, so that none waits for an earlier one. */
record EtcdLease(Link link, long id, Duration ttl) implements StoreLease {

    /** etcd counts in whole seconds, and has a least TTL of its own. */
    static CompletableFuture<StoreLease> grant(Link link, Duration ttl, Call call) {
        LeaseGrantRequest request = LeaseGrantRequest.newBuilder()
                .setTTL(ttl.plusSeconds(1).minusNanos(1).toSeconds())
                .build();
        return link.call(Rpc.repeatable(LeaseGrpc.getLeaseGrantMethod(), request), call)
                .thenApply(granted -> new EtcdLease(link, granted.getID(), Duration.ofSeconds(granted.getTTL())));
    }

    @Override
    public CompletableFuture<Boolean> renew(Call call) {
        LeaseKeepAliveRequest request =
                LeaseKeepAliveRequest.newBuilder().setID(id).build();
        return unlessGone(link.call(Rpc.repeatable(LeaseGrpc.getLeaseKeepAliveMethod(), request), call)
                .thenApply(renewed -> renewed.getTTL() > 0));
    }

    @Override
    public CompletableFuture<?> revoke(Call call) {
        LeaseRevokeRequest request = LeaseRevokeRequest.newBuilder().setID(id).build();
        return unlessGone(link.call(Rpc.repeatable(LeaseGrpc.getLeaseRevokeMethod(), request), call)
                .thenApply(revoked -> true));
    }

    private static CompletableFuture<Boolean> unlessGone(CompletableFuture<Boolean> answer) {
        return answer.exceptionallyCompose(error ->
                Futures.unwrap(error) instanceof LeaseLostException ? completedFuture(false) : failedFuture(error));
    }
}
