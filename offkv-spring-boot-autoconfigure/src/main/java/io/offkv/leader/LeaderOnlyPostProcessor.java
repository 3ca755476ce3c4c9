package io.offkv.leader;

import io.offkv.coordination.Grant;
import io.offkv.coordination.Leader;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Puts a proxy around each bean that has {@link LeaderOnly} methods. With no election to ask, they are all skipped.
 *
 * <p>It has no order, so it comes after the processors that make proxies and before the one for {@code @Scheduled}.
 */
public final class LeaderOnlyPostProcessor implements BeanPostProcessor, SmartInitializingSingleton, DisposableBean {

    private static final Logger log = LoggerFactory.getLogger(LeaderOnlyPostProcessor.class);

    private record Identity(String beanName, Class<?> type) {}

    private record NeverLed(String name) implements LeaderElection {

        @Override
        public Optional<Grant> term() {
            return Optional.empty();
        }

        @Override
        public Optional<Leader> leader() {
            return Optional.empty();
        }

        @Override
        public void resign() {}
    }

    private final ConfigurableListableBeanFactory beans;
    private final Map<Class<?>, Map<Method, LeaderOnly>> annotated = new ConcurrentHashMap<>();
    private final Map<Identity, GuardedBean> guarded = new ConcurrentHashMap<>();
    private final Set<String> advised = ConcurrentHashMap.newKeySet();
    private final Map<String, Supplier<JobGate>> gates = new ConcurrentHashMap<>();
    private final Supplier<MissedTicks> missedTicks;
    private volatile boolean started;

    public LeaderOnlyPostProcessor(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.missedTicks = SingletonSupplier.of(() -> new MissedTicks(beans));
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        // A scoped proxy is infrastructure; its target comes by here too.
        GuardedBean guards = bean instanceof AopInfrastructureBean
                ? null
                : guardsOf(beanName, AopProxyUtils.ultimateTargetClass(bean));
        if (guards == null) {
            return bean;
        }
        advised.add(beanName);
        for (GuardedMethod method : guards.methods) {
            if (started) {
                method.enrol();
            }
            if (method.cron != null && beans.containsBean(beanName) && !beans.isPrototype(beanName)) {
                missedTicks.get().add(method.cron);
            }
        }
        return guards.advise(bean, beans.getBeanClassLoader());
    }

    /** Looks at the beans that are lazy or scoped too, so that their faults and their elections are known at start-up. */
    @Override
    public void afterSingletonsInstantiated() {
        started = true;
        for (String name : beans.getBeanDefinitionNames()) {
            Class<?> type = beans.getBeanDefinition(name).isAbstract() ? null : beans.getType(name, false);
            if (type == null || type.isInterface() || beans.containsBean(ScopedProxyUtils.getTargetBeanName(name))) {
                continue;
            }
            if (!beans.containsSingleton(name)) {
                guardsOf(name, type);
            } else if (!advised.contains(name) && !beans.isFactoryBean(name)) {
                methodsOf(type).keySet().stream().findAny().ifPresent(method -> {
                    throw LeaderOnlyMethods.refusal(
                            method, "the bean " + name + " was made too early for a proxy, as for a BeanPostProcessor");
                });
            }
        }
        guarded.values().forEach(bean -> bean.methods.forEach(GuardedMethod::enrol));
        missedTicks.get().start();
    }

    @Override
    public void destroy() {
        missedTicks.get().close();
    }

    private Map<Method, LeaderOnly> methodsOf(Class<?> type) {
        return annotated.computeIfAbsent(ClassUtils.getUserClass(type), LeaderOnlyMethods::of);
    }

    private @Nullable GuardedBean guardsOf(String beanName, Class<?> type) {
        Map<Method, LeaderOnly> methods = methodsOf(type);
        if (methods.isEmpty()) {
            return null;
        }
        return guarded.computeIfAbsent(new Identity(beanName, ClassUtils.getUserClass(type)), identity -> {
            Map<Method, GuardedMethod> guards = new HashMap<>();
            methods.forEach((method, annotation) -> guards.put(method, guard(beanName, method, annotation)));
            return new GuardedBean(identity.type(), guards);
        });
    }

    private GuardedMethod guard(String beanName, Method method, LeaderOnly annotation) {
        String election = Objects.toString(new EmbeddedValueResolver(beans).resolveStringValue(annotation.value()), "")
                .strip();
        if (election.isEmpty() || election.contains("${")) {
            throw LeaderOnlyMethods.refusal(method, "\"" + annotation.value() + "\" gives no name for its election");
        }
        Supplier<JobGate> gate =
                gates.computeIfAbsent(election, name -> SingletonSupplier.of(() -> JobGate.of(find(name))));
        String job =
                (ScopedProxyUtils.isScopedTarget(beanName) ? ScopedProxyUtils.getOriginalBeanName(beanName) : beanName)
                        + "." + method.getName();
        boolean hasCron = LeaderOnlyMethods.schedulesOf(method).stream()
                .anyMatch(schedule -> !schedule.cron().isEmpty());
        return new GuardedMethod(job, method, gate, hasCron ? new CronJob(job, beanName, method, gate, beans) : null);
    }

    private LeaderElection find(String name) {
        Optional<LeaderElection> bean = name.equals(LeaderElection.DEFAULT)
                ? Optional.ofNullable(
                        beans.getBeanProvider(LeaderElection.class).getIfUnique())
                : Optional.empty();
        return bean.or(() -> Optional.ofNullable(
                                beans.getBeanProvider(Elections.class).getIfAvailable())
                        .map(elections -> elections.get(name)))
                .orElseGet(() -> {
                    log.warn(
                            "Leadership is turned off, so this instance skips the @LeaderOnly methods of the election {}",
                            name);
                    return new NeverLed(name);
                });
    }
}
