package io.offkv.store.etcd;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.offkv.kv.LeaseLostException;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.Outcome;
import io.offkv.kv.spi.StoreLease;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongFunction;

/**
 * A lease on an etcd whose deposed leader, on waking from a stall, revokes the leases that it knew: it missed their
 * renewals. So after each election the keys move to a new etcd lease, and no renewal counts until they have.
 */
final class MovingLease implements StoreLease {

    private static final long UNSETTLED = -1;

    private final Link link;
    private final Duration ttl;

    /** The ids that keys are leaving or have left. A key that is written under one of them may be missed, and go. */
    private final Set<Long> left;

    /** Those that may have keys, oldest first. New keys go to the last. */
    private final Deque<EtcdLease> holders = new ConcurrentLinkedDeque<>();

    private final AtomicBoolean moving = new AtomicBoolean();

    /** The one Raft term whose leader knows the keys' lease. */
    private volatile long term;

    /** {@code term} is from before the grant. */
    MovingLease(EtcdLease first, long term, Set<Long> left) {
        this.link = first.link();
        this.ttl = first.ttl();
        this.left = left;
        this.term = term;
        holders.add(first);
    }

    static StoreUnavailableException inTransit() {
        return new StoreUnavailableException("the leased keys are moving to a new lease after an election in etcd");
    }

    @Override
    public Duration ttl() {
        return ttl;
    }

    /** Sends a write that creates keys under the lease id that it is given. */
    CompletableFuture<Outcome> attach(LongFunction<CompletableFuture<Outcome>> write) {
        long id = holders.getLast().id();
        if (left.contains(id)) {
            return failedFuture(inTransit());
        }
        return write.apply(id)
                .exceptionallyCompose(error -> failedFuture(
                        Futures.unwrap(error) instanceof LeaseLostException && left.contains(id) ? inTransit() : error))
                .thenApply(outcome -> {
                    if (outcome instanceof Outcome.Applied && left.contains(id)) {
                        throw new OutcomeUnknownException(
                                "An election in etcd overtook a write; its leased key may be gone");
                    }
                    return outcome;
                });
    }

    @Override
    public CompletableFuture<Boolean> renew(Call call) {
        EtcdLease lease = holders.getLast();
        long known = term;
        if (known == UNSETTLED) {
            return move(call);
        }
        return lease.renew(call)
                .thenCompose(alive -> MemberStatus.termNow(link, call).thenCompose(now -> {
                    if (left.contains(lease.id())) {
                        throw inTransit();
                    }
                    return alive && now != known ? move(call) : completedFuture(alive);
                }));
    }

    /** Says whether the keys were still there. If it fails, the next renewal starts it again. */
    private CompletableFuture<Boolean> move(Call call) {
        if (moving.getAndSet(true)) {
            return failedFuture(inTransit());
        }
        term = UNSETTLED;
        List<EtcdLease> old = List.copyOf(holders);
        old.forEach(lease -> left.add(lease.id()));
        return Futures.attempt(() -> MemberStatus.termNow(link, call))
                .thenCompose(began -> EtcdLease.grant(link, ttl, call)
                        .thenCompose(fresh -> {
                            holders.add(fresh);
                            return fresh.takeKeysOf(old, call);
                        })
                        .thenCompose(taken -> taken ? settle(old, began, call) : completedFuture(false)))
                .whenComplete((moved, error) -> moving.set(false));
    }

    private CompletableFuture<Boolean> settle(List<EtcdLease> old, long began, Call call) {
        return MemberStatus.termNow(link, call).thenApply(now -> {
            // A leader that was elected meanwhile may not have listed every key.
            if (now != began) {
                throw inTransit();
            }
            holders.removeAll(old);
            term = began;
            old.forEach(lease -> Futures.onDone(lease.revoke(Call.async(ttl)), revoked -> {}, leftToLapse -> {}));
            return true;
        });
    }

    @Override
    public CompletableFuture<?> revoke(Call call) {
        return Futures.all(holders.stream().map(lease -> lease.revoke(call)).toList());
    }
}
