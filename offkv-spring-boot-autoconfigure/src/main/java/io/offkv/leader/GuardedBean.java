package io.offkv.leader;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.SmartClassLoader;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/** The advice for the instances of one bean. */
final class GuardedBean {

    final Collection<GuardedMethod> methods;
    private final Class<?> type;
    private final Map<Method, GuardedMethod> byImplementation;

    /** By the method as it is called, which may be an interface's. */
    private final Map<Method, Optional<GuardedMethod>> byCall = new ConcurrentHashMap<>();

    private final Advisor guard;
    private final Advisor firings;

    GuardedBean(Class<?> type, Map<Method, GuardedMethod> byImplementation) {
        this.type = type;
        this.byImplementation = byImplementation;
        this.methods = byImplementation.values();
        this.guard = advisor(
                method -> true, call -> find(call.getMethod()).orElseThrow().invoke(call));
        this.firings = advisor(method -> method.cron != null, call -> {
            Firing.note(call, requireNonNull(find(call.getMethod()).orElseThrow().cron));
            return call.proceed();
        });
    }

    /** The guard goes inside {@code @Async}, to be on the job's thread, and outside all else, such as a transaction. */
    Object advise(Object bean, @Nullable ClassLoader loader) {
        if (bean instanceof Advised advised && !advised.isFrozen()) {
            List<Advisor> present = List.of(advised.getAdvisors());
            int position = 0;
            for (int i = 0; i < present.size(); i++) {
                position = present.get(i) instanceof AsyncAnnotationAdvisor ? i + 1 : position;
            }
            advised.addAdvisor(position, guard);
            advised.addAdvisor(0, firings);
            return bean;
        }
        ProxyFactory proxy = new ProxyFactory(bean);
        proxy.setProxyTargetClass(true);
        proxy.addAdvisors(firings, guard);
        return proxy.getProxy(
                loader instanceof SmartClassLoader smart && !loader.equals(type.getClassLoader())
                        ? smart.getOriginalClassLoader()
                        : loader);
    }

    private Optional<GuardedMethod> find(Method called) {
        Optional<GuardedMethod> known = byCall.get(called);
        if (known == null) {
            known = Optional.ofNullable(byImplementation.get(LeaderOnlyMethods.implementationOf(called, type)));
            byCall.put(called, known);
        }
        return known;
    }

    private Advisor advisor(Predicate<GuardedMethod> applies, MethodInterceptor advice) {
        return new DefaultPointcutAdvisor(
                new StaticMethodMatcherPointcut() {
                    @Override
                    public boolean matches(Method method, Class<?> targetClass) {
                        return find(method).filter(applies).isPresent();
                    }
                },
                advice);
    }
}
