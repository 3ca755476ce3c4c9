package io.offkv.store.etcd;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.LeaseGrantRequest;
import io.etcd.jetcd.api.LeaseGrpc;
import io.etcd.jetcd.api.LeaseKeepAliveRequest;
import io.etcd.jetcd.api.LeaseRevokeRequest;
import io.etcd.jetcd.api.LeaseTimeToLiveRequest;
import io.offkv.kv.LeaseLostException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.StoreLease;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** An etcd lease. Each renewal is a stream of its own, so that none waits for an earlier one. */
record EtcdLease(Link link, long id, Duration ttl) implements StoreLease {

    /** etcd counts in whole seconds, and has a least TTL of its own. */
    static CompletableFuture<EtcdLease> grant(Link link, Duration ttl, Call call) {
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
    public CompletableFuture<Boolean> revoke(Call call) {
        LeaseRevokeRequest request = LeaseRevokeRequest.newBuilder().setID(id).build();
        return unlessGone(link.call(Rpc.repeatable(LeaseGrpc.getLeaseRevokeMethod(), request), call)
                .thenApply(revoked -> true));
    }

    /** Takes over the keys of older leases, given oldest first. False if one of them has ended. */
    CompletableFuture<Boolean> takeKeysOf(List<EtcdLease> older, Call call) {
        Set<ByteString> keys = new HashSet<>();
        // The leader lists the keys. Once it knows this lease, it has applied all that was written before the grant.
        CompletableFuture<Boolean> whole = renew(call);
        for (EtcdLease old : older) {
            whole = whole.thenCompose(alive -> alive ? old.addKeysTo(keys, call) : completedFuture(false));
        }
        // Each is asked for all keys, since an earlier attempt can still arrive and move some among them.
        for (EtcdLease old : older) {
            whole = whole.thenCompose(alive -> alive ? take(keys, old, call) : completedFuture(false));
        }
        return whole;
    }

    private CompletableFuture<Boolean> addKeysTo(Set<ByteString> keys, Call call) {
        LeaseTimeToLiveRequest request =
                LeaseTimeToLiveRequest.newBuilder().setID(id).setKeys(true).build();
        return unlessGone(link.call(Rpc.repeatable(LeaseGrpc.getLeaseTimeToLiveMethod(), request), call)
                .thenApply(lease -> {
                    keys.addAll(lease.getKeysList());
                    return lease.getGrantedTTL() > 0;
                }));
    }

    private CompletableFuture<Boolean> take(Set<ByteString> keys, EtcdLease from, Call call) {
        return unlessGone(Futures.all(Transactions.handOvers(keys, from.id, id).stream()
                        .map(txn -> link.call(Rpc.repeatable(KVGrpc.getTxnMethod(), txn), call))
                        .toList())
                .thenApply(taken -> true));
    }

    private static CompletableFuture<Boolean> unlessGone(CompletableFuture<Boolean> answer) {
        return answer.exceptionallyCompose(error ->
                Futures.unwrap(error) instanceof LeaseLostException ? completedFuture(false) : failedFuture(error));
    }
}
