package io.offkv.kv.spi;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.kv.Keys;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Plan.Belief;
import io.offkv.kv.spi.Step.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Sends plans of one transaction, each from better beliefs than the last, until one settles it. */
final class PlannedCommit {

    private final ConditionalStore store;
    private final List<Step> steps;
    private final @Nullable StoreLease lease;
    private final Call call;
    private final Map<String, Belief> beliefs = new ConcurrentHashMap<>();

    PlannedCommit(ConditionalStore store, List<Step> steps, @Nullable StoreLease lease, Call call) {
        this.store = store;
        this.steps = steps;
        this.lease = lease;
        this.call = call;
    }

    CompletableFuture<Outcome> run() {
        return Futures.repeat(() -> {
            if (call.isExpired()) {
                throw new StoreUnavailableException("other writers kept changing the transaction's keys");
            }
            Plan plan = new Plan(steps, beliefs);
            return store.apply(plan.conditions(), plan.writes(), lease, call).thenCompose(answer -> {
                Optional<Outcome> outcome = plan.outcome(answer);
                return outcome.isPresent() ? completedFuture(outcome) : learn().thenApply(learnt -> outcome);
            });
        });
    }

    private CompletableFuture<?> learn() {
        if (beliefs.isEmpty()) {
            // The next likeliest case needs no read: the keys to set are all new.
            steps.stream()
                    .filter(step -> step.kind() == Kind.SET || step.kind() == Kind.PUT)
                    .forEach(step -> beliefs.put(step.key(), Belief.ABSENT));
            if (!beliefs.isEmpty()) {
                return completedFuture(beliefs);
            }
        }
        return Futures.all(keysInDoubt().entrySet().stream()
                .map(doubt -> look(doubt.getKey(), doubt.getValue()))
                .toList());
    }

    /** Each with whether it matters if the key is a folder. */
    private Map<String, Boolean> keysInDoubt() {
        Map<String, Boolean> keys = new HashMap<>();
        for (Step step : steps) {
            switch (step.kind()) {
                case CREATE, CREATE_LEASED -> keys.put(Keys.parent(step.key()), true);
                case ERASE -> keys.put(step.key(), true);
                case SET -> {
                    keys.putIfAbsent(step.key(), false);
                    keys.put(Keys.parent(step.key()), true);
                }
                case PUT -> {
                    for (String key = step.key(); !key.equals(Keys.ROOT); key = Keys.parent(key)) {
                        keys.putIfAbsent(key, false);
                    }
                }
                case CHECK, UPDATE -> {}
            }
        }
        keys.remove(Keys.ROOT);
        return keys;
    }

    private CompletableFuture<Void> look(String key, boolean folderMatters) {
        return store.get(key, call)
                .thenCompose(entry -> {
                    if (entry.isPresent()) {
                        return completedFuture(entry.get().isLeased() ? Belief.LEASED : Belief.PLAIN);
                    }
                    return folderMatters
                            ? store.isFolder(key, call).thenApply(folder -> folder ? Belief.FOLDER : Belief.ABSENT)
                            : completedFuture(Belief.ABSENT);
                })
                .thenAccept(belief -> beliefs.put(key, belief));
    }
}
