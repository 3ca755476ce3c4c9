package io.offkv.kv;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.offkv.kv.TxnFailedException.Reason;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.Outcome;
import io.offkv.kv.spi.Step;
import io.offkv.kv.spi.Step.Kind;
import io.offkv.kv.spi.StoreLease;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The client's writes, each as a transaction. */
final class Writes {

    private final Engine engine;

    Writes(Engine engine) {
        this.engine = engine;
    }

    Operation<Long> single(String name, Kind kind, String key, byte[] value) {
        return transact(name, List.of(Step.write(kind, key, value)), null, outcome -> version(outcome, key));
    }

    Operation<OptionalLong> cas(String key, byte[] value, long version) {
        List<Step> steps = version == 0
                ? List.of(Step.write(Kind.CREATE, key, value))
                : List.of(Step.check(key, version), Step.write(Kind.UPDATE, key, value));
        return transact(
                "cas",
                steps,
                null,
                outcome -> lost(outcome) ? OptionalLong.empty() : OptionalLong.of(version(outcome, key)));
    }

    Operation<Void> erase(String key) {
        Operation<Boolean> erase = erase(key, 0);
        return Operation.write(erase.name(), call -> erase.body().apply(call).thenRun(() -> {}));
    }

    Operation<Boolean> erase(String key, long version) {
        List<Step> steps = version == 0 ? List.of(Step.erase(key)) : List.of(Step.check(key, version), Step.erase(key));
        return transact("erase", steps, null, outcome -> {
            if (outcome instanceof Outcome.Refused refused && !lost(refused)) {
                throw refusal(refused, key);
            }
            return outcome instanceof Outcome.Applied;
        });
    }

    Operation<Boolean> eraseIfEmpty(String key) {
        return Operation.write("eraseIfEmpty", call -> {
            engine.preflight.checkKey(key);
            engine.preflight.checkWritable(key);
            return engine.store.eraseIfEmpty(key, call);
        });
    }

    Operation<List<Long>> commit(Txn txn) {
        List<Step> steps = txn.steps();
        return transact("commit", steps, txn.lease(), outcome -> {
            if (outcome instanceof Outcome.Refused refused) {
                throw new TxnFailedException(
                        refused.index(), steps.get(refused.index()).key(), refused.reason());
            }
            int written = (int) steps.stream().filter(Step::writesValue).count();
            return Collections.nCopies(written, ((Outcome.Applied) outcome).version());
        });
    }

    /** The suffix is the parent's version, which the same transaction uses up. Versions outlive erasure. */
    Operation<String> createSequential(String prefix, byte[] value) {
        byte[] copy = value.clone();
        return Operation.write("createSequential", call -> {
            engine.preflight.checkKey(prefix + "0");
            String parent = Keys.parent(prefix + "0");
            engine.preflight.checkWritable(parent);
            return Futures.repeat(() -> engine.store.get(parent, call).thenCompose(found -> {
                Entry counter = found.orElseThrow(() -> new NoEntryException(parent));
                return trySequential(counter, prefix, copy, call);
            }));
        });
    }

    private CompletableFuture<Optional<String>> trySequential(Entry parent, String prefix, byte[] value, Call call) {
        String key = prefix + String.format(Locale.ROOT, "%019d", parent.version());
        List<Step> steps = List.of(
                Step.check(parent.key(), parent.version()),
                Step.write(Kind.UPDATE, parent.key(), parent.value()),
                Step.write(Kind.CREATE, key, value));
        return send(steps, null, call).thenApply(outcome -> {
            if (outcome instanceof Outcome.Refused refused) {
                if (refused.index() == 0) {
                    return Optional.empty();
                }
                throw refusal(refused, key);
            }
            return Optional.of(key);
        });
    }

    private <T> Operation<T> transact(
            String name, List<Step> steps, @Nullable Lease lease, Function<Outcome, T> result) {
        return Operation.write(name, call -> send(steps, lease, call).thenApply(result));
    }

    private CompletableFuture<Outcome> send(List<Step> steps, @Nullable Lease lease, Call call) {
        engine.preflight.check(steps);
        if (steps.isEmpty()) {
            return completedFuture(new Outcome.Applied(0));
        }
        for (Step step : steps) {
            if (step.kind() == Kind.CREATE_LEASED) {
                return lease != null
                        ? sendUnder(engine.leases.own(lease), steps, call)
                        : sendUnderAnyLease(steps, call);
            }
        }
        return commit(steps, null, call);
    }

    private CompletableFuture<Outcome> sendUnderAnyLease(List<Step> steps, Call call) {
        return engine.leases
                .current()
                .thenCompose(lease -> sendUnder(lease, steps, call))
                .exceptionallyCompose(error -> failedFuture(
                        Futures.unwrap(error) instanceof LeaseLostException lost
                                // Makes the call try again, under a new lease.
                                ? new StoreUnavailableException("the lease ended", lost)
                                : error));
    }

    private CompletableFuture<Outcome> sendUnder(RenewedLease lease, List<Step> steps, Call call) {
        if (!lease.isValid()) {
            throw new LeaseLostException();
        }
        return commit(steps, lease.granted(), call).whenComplete((outcome, error) -> {
            if (error != null && Futures.unwrap(error) instanceof LeaseLostException) {
                lease.lapse();
            }
        });
    }

    private CompletableFuture<Outcome> commit(List<Step> steps, @Nullable StoreLease lease, Call call) {
        if (call.isExpired()) {
            throw new StoreUnavailableException("time ran out before the write was sent");
        }
        return engine.store.commit(steps, lease, call);
    }

    private static boolean lost(Outcome outcome) {
        return outcome instanceof Outcome.Refused refused
                && (refused.reason() == Reason.VERSION_MISMATCH || refused.reason() == Reason.ENTRY_EXISTS);
    }

    private static long version(Outcome outcome, String key) {
        if (outcome instanceof Outcome.Refused refused) {
            throw refusal(refused, key);
        }
        return ((Outcome.Applied) outcome).version();
    }

    private static KvException refusal(Outcome.Refused refused, String key) {
        return switch (refused.reason()) {
            case ENTRY_EXISTS -> new EntryExistsException(key);
            case NO_ENTRY -> new NoEntryException(key);
            case NO_PARENT -> new NoEntryException(Keys.parent(key));
            case LEASED_PARENT -> new LeasedParentException(key);
            case VERSION_MISMATCH -> new TxnFailedException(refused.index(), key, refused.reason());
        };
    }
}
