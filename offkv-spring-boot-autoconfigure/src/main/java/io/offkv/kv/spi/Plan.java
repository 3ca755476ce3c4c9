package io.offkv.kv.spi;

import io.offkv.kv.Keys;
import io.offkv.kv.TxnFailedException.Reason;
import io.offkv.kv.spi.Step.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's steps as conditions on the state before it, and writes. Where a step depends on that state, the plan
 * goes by a belief and makes the belief a condition, so a wrong one costs a round trip and nothing else.
 */
final class Plan {

    enum Belief {
        ABSENT,
        FOLDER,
        PLAIN,
        LEASED
    }

    private static final byte[] EMPTY = {};

    private final Map<String, Belief> beliefs;
    private final Map<Condition, Optional<Outcome>> conditions = new LinkedHashMap<>();
    private final Map<String, Step> writes = new LinkedHashMap<>();
    private final List<String> erased = new ArrayList<>();
    private @Nullable Outcome refusal;
    private int index;

    /** A key with no belief about it is taken to be plain. */
    Plan(List<Step> steps, Map<String, Belief> beliefs) {
        this.beliefs = beliefs;
        for (; index < steps.size() && refusal == null; index++) {
            Step step = steps.get(index);
            switch (step.kind()) {
                case CHECK -> check(step);
                case CREATE, CREATE_LEASED -> create(step);
                case UPDATE -> update(step);
                case SET, PUT -> upsert(step);
                case ERASE -> erase(step);
            }
        }
    }

    List<Condition> conditions() {
        return List.copyOf(conditions.keySet());
    }

    List<Step> writes() {
        return refusal == null ? List.copyOf(writes.values()) : List.of();
    }

    /** The transaction's outcome, given the store's answer to this plan; nothing if a belief was wrong. */
    Optional<Outcome> outcome(Outcome answer) {
        if (answer instanceof Outcome.Refused refused) {
            return List.copyOf(conditions.values()).get(refused.index());
        }
        return Optional.of(refusal == null ? answer : refusal);
    }

    private void check(Step step) {
        if (Keys.isWithinAny(step.key(), erased)) {
            refuse(Reason.NO_ENTRY);
        } else if (!writes.containsKey(step.key())) {
            require(Condition.Kind.EXISTS, step.key(), 0, Reason.NO_ENTRY);
            if (step.version() != 0) {
                require(Condition.Kind.VERSION, step.key(), step.version(), Reason.VERSION_MISMATCH);
            }
        } else if (step.version() != 0) {
            refuse(Reason.VERSION_MISMATCH);
        }
    }

    private void create(Step step) {
        if (writes.containsKey(step.key())) {
            refuse(Reason.ENTRY_EXISTS);
        } else {
            require(Condition.Kind.ABSENT, step.key(), 0, Reason.ENTRY_EXISTS);
            add(step, false);
        }
    }

    private void update(Step step) {
        if (!fillCreatedParent(step)) {
            require(Condition.Kind.EXISTS, step.key(), 0, Reason.NO_ENTRY);
            writes.put(step.key(), step);
        }
    }

    private void upsert(Step step) {
        if (fillCreatedParent(step)) {
            return;
        }
        Belief belief = beliefIn(step.key());
        if (belief == Belief.PLAIN || belief == Belief.LEASED) {
            assume(Condition.Kind.EXISTS, step.key());
            writes.put(step.key(), step.as(Kind.UPDATE));
        } else {
            assume(Condition.Kind.ABSENT, step.key());
            add(step.as(Kind.CREATE), step.kind() == Kind.PUT);
        }
    }

    private void erase(Step step) {
        Belief belief = beliefIn(step.key());
        assume(
                belief == Belief.ABSENT || belief == Belief.FOLDER ? Condition.Kind.ABSENT : Condition.Kind.EXISTS,
                step.key());
        if (belief == Belief.ABSENT) {
            refuse(Reason.NO_ENTRY);
        }
        erased.add(step.key());
        writes.put(step.key(), step);
    }

    /** Only as the missing parent of an earlier put can a key have been written before its own step. */
    private boolean fillCreatedParent(Step step) {
        return writes.replace(step.key(), step.as(Kind.CREATE)) != null;
    }

    private void add(Step creation, boolean withParents) {
        String parent = Keys.parent(creation.key());
        Step earlier = writes.get(parent);
        if (earlier != null && earlier.kind() == Kind.CREATE_LEASED) {
            refuse(Reason.LEASED_PARENT);
        } else if (!parent.equals(Keys.ROOT) && (earlier == null || earlier.kind() == Kind.UPDATE)) {
            provideParent(parent, withParents);
        }
        writes.put(creation.key(), creation);
    }

    private void provideParent(String parent, boolean create) {
        Belief belief = beliefIn(parent);
        if (belief == Belief.PLAIN) {
            assume(Condition.Kind.UNLEASED, parent);
        } else if (belief == Belief.LEASED) {
            assume(Condition.Kind.EXISTS, parent);
            refuse(Reason.LEASED_PARENT);
        } else {
            assume(Condition.Kind.ABSENT, parent);
            if (create) {
                add(Step.write(Kind.CREATE, parent, EMPTY), true);
            } else if (belief == Belief.ABSENT) {
                refuse(Reason.NO_PARENT);
            }
        }
    }

    private Belief beliefIn(String key) {
        return beliefs.getOrDefault(key, Belief.PLAIN);
    }

    private void require(Condition.Kind kind, String key, long version, Reason otherwise) {
        conditions.putIfAbsent(new Condition(kind, key, version), Optional.of(new Outcome.Refused(index, otherwise)));
    }

    private void assume(Condition.Kind kind, String key) {
        conditions.putIfAbsent(new Condition(kind, key, 0), Optional.empty());
    }

    private void refuse(Reason reason) {
        refusal = new Outcome.Refused(index, reason);
    }
}
