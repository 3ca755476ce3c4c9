package io.offkv.config;

import io.offkv.config.OffkvConfigChangedEvent.Values;
import io.offkv.config.Versions.Step;
import io.offkv.config.Versions.Touch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.util.PlaceholderResolutionException;

/** Takes the environment and the beans from one version to the next, or leaves them and throws a {@link Refusal}. */
final class Refresher {

    private static final Logger log = LoggerFactory.getLogger(Refresher.class);

    private final ConfigurableEnvironment environment;
    private final ConfigurableListableBeanFactory beanFactory;
    private final StoreSources layers;
    private final Reads reads;
    private final @Nullable RefreshScope scope;

    Refresher(ConfigurableApplicationContext context, StoreSources layers, Reads reads, @Nullable RefreshScope scope) {
        this.environment = context.getEnvironment();
        this.beanFactory = context.getBeanFactory();
        this.layers = layers;
        this.reads = reads;
        this.scope = scope;
    }

    /**
     * Makes a step. At start-up an undefined placeholder is left to whoever reads it, as in application.yml.
     *
     * @return the properties whose value in the environment differs
     */
    Map<String, Values> apply(Step whole, boolean starting) {
        Map<String, Values> changes = changesOf(whole);
        Step step = new Step(
                whole.from(),
                whole.to(),
                whole.touches().stream()
                        .filter(touch -> touch.addedOrRemoved() || changes.containsKey(touch.name()))
                        .toList());
        if (!starting) {
            checkPlaceholders(step, changes);
        }
        Map<Dependent, Runnable> updates = new LinkedHashMap<>();
        prepare(step, updates, Refresher::refuse);
        try {
            commit(step, updates, Refresher::refuse);
            return changes;
        } catch (Refusal refusal) {
            // A setter or a constructor objected, which no trial can foresee without running it.
            commit(
                    step.reversed(),
                    new LinkedHashMap<>(),
                    again -> log.error("Going back to the last good values failed: {}", again.reason()));
            throw refusal;
        }
    }

    private static void refuse(Refusal refusal) {
        throw refusal;
    }

    private Map<String, Values> changesOf(Step step) {
        Map<String, Values> changes = new TreeMap<>();
        for (Touch touch : step.touches()) {
            String before;
            String after;
            try {
                before = effective(touch.name());
                after = layers.seeing(step.to(), () -> Optional.ofNullable(effective(touch.name())))
                        .orElse(null);
            } catch (RuntimeException e) {
                throw new Refusal(touch.key(), Reasons.of(e).text(), Set.of());
            }
            if (!Objects.equals(before, after)) {
                changes.put(touch.name(), new Values(before, after));
            }
        }
        return changes;
    }

    private @Nullable String effective(String name) {
        for (PropertySource<?> source : environment.getPropertySources()) {
            Object value = source.getProperty(name);
            if (value != null) {
                return value.toString();
            }
        }
        return null;
    }

    private void checkPlaceholders(Step step, Map<String, Values> changes) {
        for (Touch touch : step.touches()) {
            Values values = changes.get(touch.name());
            String value = values == null ? null : values.newValue();
            if (value != null && value.contains("${")) {
                Set<String> involved = new HashSet<>();
                try {
                    reads.collecting(
                            name -> involved.add(Names.fold(name)),
                            () -> layers.seeing(step.to(), () -> resolve(value)));
                } catch (RuntimeException e) {
                    throw new Refusal(
                            touch.key(),
                            "in " + touch.name() + ", " + Reasons.of(e).text(),
                            involved);
                }
            }
        }
    }

    private String resolve(String value) {
        try {
            return environment.resolveRequiredPlaceholders(value);
        } catch (PlaceholderResolutionException e) {
            // The app's own placeholder configurer may have properties that the environment lacks.
            String resolved = beanFactory.resolveEmbeddedValue(value);
            if (resolved == null || resolved.contains("${")) {
                throw e;
            }
            return resolved;
        }
    }

    /** Adds the readers of the touched names that are not among the updates yet. */
    private void prepare(Step step, Map<Dependent, Runnable> updates, Consumer<Refusal> onRefusal) {
        for (Touch touch : step.touches()) {
            for (Dependent reader : reads.readersOf(touch.name())) {
                if (updates.putIfAbsent(reader, Dependent.NOTHING) == null) {
                    guarded(
                            step,
                            reader.bean,
                            reader.reads,
                            onRefusal,
                            () -> updates.put(reader, prepare(step, reader)));
                }
            }
        }
    }

    private Runnable prepare(Step step, Dependent dependent) {
        return layers.seeing(step.to(), () -> reads.recording(dependent, () -> dependent.prepare(step.from())));
    }

    private void commit(Step step, Map<Dependent, Runnable> updates, Consumer<Refusal> onRefusal) {
        layers.swap(step.to());
        // Whoever first read one of the names since the trial may have got the old value.
        prepare(step, updates, onRefusal);
        updates.forEach((dependent, update) -> guarded(step, dependent.bean, dependent.reads, onRefusal, update));
        Set<Dependent> followers = new LinkedHashSet<>();
        Set<String> affected = spread(updates.keySet(), followers);
        List<String> retired = retire(step, affected);
        for (Dependent follower : followers) {
            guarded(
                    step,
                    follower.bean,
                    follower.reads,
                    onRefusal,
                    () -> prepare(step, follower).run());
        }
        for (String bean : retired) {
            Set<String> involved = scope instanceof TargetedRefreshScope targeted ? targeted.readsOf(bean) : Set.of();
            guarded(step, bean, involved, onRefusal, () -> beanFactory.getBean(bean));
        }
    }

    /** The changed beans, and all that may have taken something from them. */
    private Set<String> spread(Set<Dependent> updated, Set<Dependent> followers) {
        Deque<String> open = new ArrayDeque<>();
        updated.stream().filter(Dependent::changesBean).forEach(dependent -> open.add(dependent.bean));
        if (!open.isEmpty()) {
            open.add(Reads.ANY_BEAN);
        }
        Set<String> affected = new LinkedHashSet<>();
        for (String bean = open.poll(); bean != null; bean = open.poll()) {
            if (affected.add(bean)) {
                open.addAll(List.of(beanFactory.getDependentBeans(bean)));
                open.add(Proxies.nameOf(bean));
                for (Dependent follower : reads.followersOf(bean)) {
                    followers.add(follower);
                    open.add(follower.bean);
                }
            }
        }
        return affected;
    }

    private List<String> retire(Step step, Set<String> affected) {
        if (scope instanceof TargetedRefreshScope targeted) {
            return affected.stream().filter(targeted::retire).toList();
        }
        // The app's own scope does not tell what its beans read.
        if (scope != null && !step.touches().isEmpty()) {
            scope.refreshAll();
        }
        return List.of();
    }

    private static void guarded(Step step, String bean, Set<String> read, Consumer<Refusal> onRefusal, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            Reasons.Reason reason = Reasons.of(e);
            Set<String> involved = new HashSet<>(read);
            Touch blamed = firstCovered(step, reason.name().isEmpty() ? Set.of() : Set.of(Names.fold(reason.name())))
                    .or(() -> firstCovered(step, involved))
                    .orElse(step.touches().get(0));
            involved.add(Names.fold(blamed.name()));
            onRefusal.accept(
                    new Refusal(blamed.key(), reason.text() + " (for " + Proxies.nameOf(bean) + ")", involved));
        }
    }

    private static Optional<Touch> firstCovered(Step step, Set<String> names) {
        return step.touches().stream()
                .filter(touch -> Names.isCovered(touch.name(), names))
                .findFirst();
    }
}
