package io.offkv.config;

import io.offkv.config.Injections.Injection;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.ConfigurationPropertiesBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.ResolvableType;

/**
 * Watches beans being built, and turns what each read into dependents. It must be the first post-processor, so that
 * each of its hooks comes before the others' work in that phase.
 */
final class BeanTracker implements InstantiationAwareBeanPostProcessor {

    private final ConfigurableApplicationContext context;
    private final ConfigurableListableBeanFactory beanFactory;
    private final StoreSources layers;
    private final Reads reads;
    private final Binding binding;
    private final Scheduling scheduling;
    private final Set<String> checkedNonSingletons = ConcurrentHashMap.newKeySet();
    private final Map<ResolvableType, LiveProperties<?>> lives = new ConcurrentHashMap<>();

    BeanTracker(
            ConfigurableApplicationContext context,
            StoreSources layers,
            Reads reads,
            Binding binding,
            Scheduling scheduling) {
        this.context = context;
        this.beanFactory = context.getBeanFactory();
        this.layers = layers;
        this.reads = reads;
        this.binding = binding;
        this.scheduling = scheduling;
    }

    Live<?> live(ResolvableType type) {
        LiveProperties<?> live = lives.get(type);
        if (live == null) {
            Version began = layers.running();
            live = new LiveProperties<>(type, binding, reads);
            catchUp(began, List.of(live));
            live = Objects.requireNonNullElse(lives.putIfAbsent(type, live), live);
        }
        reads.recordUse(live.bean);
        return live;
    }

    @Override
    public @Nullable Object postProcessBeforeInstantiation(Class<?> beanClass, String name) {
        beginIfSingleton(name);
        return null;
    }

    /** What a prototype or an inner bean reads counts for the bean that is being built around it. */
    private void beginIfSingleton(String name) {
        if (beanFactory.containsBeanDefinition(name)
                && beanFactory.getMergedBeanDefinition(name).isSingleton()) {
            new Building(name).enter();
        }
    }

    @Override
    public boolean postProcessAfterInstantiation(Object bean, String name) {
        // Spring calls the hook before this one only once for a name, so not when it tries a failed bean again.
        if (building(name) == null) {
            beginIfSingleton(name);
        }
        Building building = building(name);
        if (building != null) {
            building.constructed(bean);
        }
        return true;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        Building building = building(name);
        if (building != null) {
            building.populated(bean);
        } else if (beanFactory.containsBeanDefinition(name)
                && !beanFactory.getMergedBeanDefinition(name).isSingleton()
                && checkedNonSingletons.add(name)) {
            addChecks(bean, name);
        }
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        Building building = building(name);
        if (building != null) {
            building.initialized(bean);
        }
        return bean;
    }

    private @Nullable Building building(String name) {
        return reads.current() instanceof Building building && building.owner.bean.equals(name) && !building.done
                ? building
                : null;
    }

    /** A lazy or scoped bean that has not been built yet must be able to take the values when its time comes. */
    void checkUnbuiltBeans() {
        for (String name : beanFactory.getBeanDefinitionNames()) {
            boolean unbuilt = !beanFactory.containsSingleton(name)
                    && !checkedNonSingletons.contains(name)
                    && !beanFactory.getBeanDefinition(name).isAbstract();
            Class<?> type = unbuilt ? beanFactory.getType(name, false) : null;
            if (type != null && !type.isInterface() && !type.getName().startsWith("org.springframework.boot.")) {
                // SpEL could build other beans.
                injectionsOf(type, name)
                        .filter(injection -> injection.expressions().stream().noneMatch(text -> text.contains("#{")))
                        .forEach(injection -> check(name, injection));
            }
        }
    }

    private Stream<Injection> injectionsOf(Class<?> type, String name) {
        return Stream.concat(
                Injections.members(type).stream(), Injections.arguments(type, factoryMethod(name)).stream());
    }

    private void check(String name, Injection injection) {
        new InjectedValue(name, injection, null, beanFactory, binding).subscribe(reads);
    }

    /** Once for each name, and with no hold on the instance: the next one must be able to take the new values. */
    private void addChecks(Object bean, String name) {
        injectionsOf(bean.getClass(), name).forEach(injection -> check(name, injection));
        scheduling.schedulesOf(name, bean.getClass(), false).forEach(schedule -> schedule.subscribe(reads));
        propertiesOf(bean, name, false).ifPresent(properties -> reads.add(properties, properties.prefix()));
        if (Lookups.arePossible(bean.getClass(), factoryMethod(name))) {
            reads.follow(new Dependent(name), Reads.ANY_BEAN);
        }
    }

    private @Nullable Method factoryMethod(String name) {
        return beanFactory.getMergedBeanDefinition(name) instanceof RootBeanDefinition root
                ? root.getResolvedFactoryMethod()
                : null;
    }

    private Optional<PropertiesBean> propertiesOf(Object bean, String name, boolean singleton) {
        return Optional.ofNullable(ConfigurationPropertiesBean.get(context, bean, name))
                .map(found ->
                        reads.collecting(ignored -> {}, () -> new PropertiesBean(found, singleton, context, binding)));
    }

    /** A change that came while these were being built did not know of them. */
    private void catchUp(Version began, List<? extends Dependent> dependents) {
        for (Version seen = began; !BeanFields.isSame(seen, layers.running()); ) {
            Version before = seen;
            seen = layers.running();
            dependents.forEach(dependent ->
                    reads.recording(dependent, () -> dependent.prepare(before)).run());
        }
    }

    /** The making of one singleton. A read that no live part of it accounts for is fixed until a restart. */
    private final class Building extends Reads.Frame {

        private final Version began = layers.running();
        private final List<Dependent> parts = new ArrayList<>();
        private final List<InjectedValue> values = new ArrayList<>();
        private Set<String> inPhase = new HashSet<>();
        private Set<String> byConstructor = Set.of();
        private @Nullable PropertiesBean properties;
        private List<Schedule> schedules = List.of();
        private boolean done;

        Building(String name) {
            reads.super(new Dependent.Fixed(name));
        }

        @Override
        boolean isOver() {
            return !beanFactory.isCurrentlyInCreation(owner.bean);
        }

        @Override
        void read(String name) {
            if (done) {
                fixUnlessReadBy(schedules, name);
            } else {
                inPhase.add(name);
            }
        }

        private Set<String> endPhase() {
            Set<String> names = inPhase;
            inPhase = new HashSet<>();
            return names;
        }

        void constructed(Object bean) {
            byConstructor = endPhase();
            for (Injection member : Injections.members(bean.getClass())) {
                values.add(new InjectedValue(owner.bean, member, bean, beanFactory, binding));
            }
        }

        void populated(Object bean) {
            // Spring skips the step before this one for a record.
            if (bean instanceof Record) {
                byConstructor = endPhase();
            }
            Set<String> byInjection = endPhase();
            List<InjectedValue> withSpel =
                    values.stream().filter(value -> value.subscribe(reads)).toList();
            withSpel.forEach(value -> byInjection.forEach(name -> reads.add(value, name)));
            byInjection.forEach(name -> fixUnlessReadBy(values, name));
            parts.addAll(values);
            if (!byConstructor.isEmpty()) {
                Injections.arguments(bean.getClass(), factoryMethod(owner.bean))
                        .forEach(argument -> check(owner.bean, argument));
            }
            properties = propertiesOf(bean, owner.bean, true).orElse(null);
        }

        void initialized(Object bean) {
            Dependent bound = Objects.requireNonNullElse(properties, owner);
            Dependent constructed = properties != null && properties.isConstructorBound() ? properties : owner;
            byConstructor.forEach(name -> reads.add(constructed, name));
            String prefix = properties == null ? null : properties.prefix();
            endPhase().stream()
                    .filter(name -> prefix == null || !name.startsWith(prefix + "."))
                    .forEach(name -> reads.add(bound, name));
            if (prefix != null) {
                reads.add(bound, prefix);
                parts.add(bound);
            }
            schedules = scheduling.schedulesOf(owner.bean, bean.getClass(), true);
            schedules.forEach(schedule -> schedule.subscribe(reads));
            done = true;
            catchUp(began, parts);
        }

        private void fixUnlessReadBy(List<? extends Dependent> liveParts, String name) {
            if (liveParts.stream().noneMatch(part -> Names.isCovered(name, part.reads))) {
                reads.add(owner, name);
            }
        }
    }
}
