package io.offkv.store.etcd;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.etcd.jetcd.api.KeyValue;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.Outcome;
import io.offkv.kv.spi.StoreLease;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Grants the kind of lease that the server's release needs, and writes under either kind. */
final class Leases {

    private final Link link;

    /** See {@link MovingLease}. It gains one id for each election in etcd. */
    private final Set<Long> left = ConcurrentHashMap.newKeySet();

    Leases(Link link) {
        this.link = link;
    }

    CompletableFuture<StoreLease> grant(Duration ttl, Call call) {
        return MemberStatus.now(link, call)
                .thenApply(status -> Optional.of(status).filter(MemberStatus::revokesWhenDeposed))
                // Only releases with the fix keep their status from ordinary users.
                .exceptionallyCompose(error -> Futures.unwrap(error) instanceof PermissionDeniedException
                        ? completedFuture(Optional.empty())
                        : failedFuture(error))
                .thenCompose(faulty -> EtcdLease.grant(link, ttl, call)
                        .thenApply(lease -> faulty.isPresent()
                                ? new MovingLease(lease, faulty.get().term(), left)
                                : lease));
    }

    /** Gives a write the id of the lease, or 0 for none. */
    static CompletableFuture<Outcome> under(
            @Nullable StoreLease lease, LongFunction<CompletableFuture<Outcome>> write) {
        return lease instanceof MovingLease moving
                ? moving.attach(write)
                : write.apply(lease instanceof EtcdLease plain ? plain.id() : 0);
    }

    /** Whoever looks for the key of a write with an unknown outcome must not find one that a move has missed. */
    void requireSettled(KeyValue found) {
        if (found.getLease() != 0 && left.contains(found.getLease())) {
            throw MovingLease.inTransit();
        }
    }
}
