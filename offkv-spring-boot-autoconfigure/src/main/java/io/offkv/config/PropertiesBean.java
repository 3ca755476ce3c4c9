package io.offkv.config;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.ConfigurationPropertiesBean;
import org.springframework.boot.context.properties.bind.BindMethod;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/**
 * A {@code @ConfigurationProperties} bean. Two copies of it as it was before binding are bound, to the old and the new
 * version, and the bean takes over the difference: so it is never reset, and what code has set survives.
 */
final class PropertiesBean extends Dependent {

    /** These run on their settings, so that rebinding them would do nothing or harm. */
    private static final List<Class<?>> RUNNING =
            List.of(DataSource.class, AutoCloseable.class, DisposableBean.class, Lifecycle.class, Executor.class);

    private final ConfigurableListableBeanFactory beanFactory;
    private final Binding binding;
    private final Bindable<Object> target;
    private final String prefix;
    private final boolean constructorBound;
    private final boolean singleton;
    private final @Nullable Supplier<Object> unbound;
    private final @Nullable Object rebindable;

    /** To be made before Boot binds the bean. */
    PropertiesBean(
            ConfigurationPropertiesBean found,
            boolean singleton,
            ConfigurableApplicationContext context,
            Binding binding) {
        super(found.getName());
        Object instance = requireNonNull(found.getInstance());
        Bindable<?> original = found.asBindTarget();
        this.beanFactory = context.getBeanFactory();
        this.binding = binding;
        this.singleton = singleton;
        this.prefix = found.getAnnotation().prefix();
        this.constructorBound = original.getBindMethod() == BindMethod.VALUE_OBJECT;
        this.target = Bindable.of(original.getType())
                .withAnnotations(original.getAnnotations())
                .withBindMethod(original.getBindMethod());
        boolean copiable = !constructorBound
                && BeanFields.isOpen(instance.getClass())
                && RUNNING.stream().noneMatch(type -> type.isInstance(instance));
        this.unbound = copiable ? templateIfPossible(instance) : null;
        this.rebindable = unbound != null && singleton && !isExempt(instance, context) ? instance : null;
    }

    /** A nested class may refer to a library that is not there, which Boot only notices if a property leads it there. */
    private static @Nullable Supplier<Object> templateIfPossible(Object instance) {
        try {
            return BeanFields.template(instance);
        } catch (RuntimeException | LinkageError e) {
            return null;
        }
    }

    private boolean isExempt(Object instance, ConfigurableApplicationContext context) {
        String exempt = context.getEnvironment().getProperty("spring.cloud.refresh.never-refreshable", "");
        return Stream.of(StringUtils.tokenizeToStringArray(exempt, ","))
                .anyMatch(name -> name.equals(bean)
                        || name.equals(ClassUtils.getUserClass(instance).getName()));
    }

    String prefix() {
        return prefix;
    }

    boolean isConstructorBound() {
        return constructorBound;
    }

    @Override
    Runnable prepare(Version before) {
        if (constructorBound) {
            binding.bind(target);
        }
        if (unbound == null) {
            return NOTHING;
        }
        Object next = binding.bind(target.withExistingValue(unbound.get()));
        Object live = rebindable;
        if (live == null) {
            return NOTHING;
        }
        Object was = binding.bindAsOf(before, target.withExistingValue(unbound.get()));
        return () -> {
            BeanFields.update(live, was, next);
            initialize(live);
        };
    }

    /** So that what the bean derives from its properties follows them. */
    private static void initialize(Object live) {
        for (Method method : ReflectionUtils.getUniqueDeclaredMethods(ClassUtils.getUserClass(live))) {
            if (method.getParameterCount() == 0
                    && ((live instanceof InitializingBean && method.getName().equals("afterPropertiesSet"))
                            || MergedAnnotations.from(method.getDeclaredAnnotations())
                                    .isPresent("jakarta.annotation.PostConstruct"))) {
                ReflectionUtils.makeAccessible(method);
                ReflectionUtils.invokeMethod(method, live);
            }
        }
    }

    @Override
    boolean changesBean() {
        return !singleton || rebindable != null;
    }

    @Override
    List<String> leftStale(String name) {
        if (!singleton) {
            return List.of();
        }
        if (constructorBound) {
            return List.of(beanFactory.getDependentBeans(bean));
        }
        // Boot's own properties are read once, to set something up, also by the beans that keep them.
        if (rebindable == null || rebindable.getClass().getName().startsWith("org.springframework.boot.")) {
            return List.of(bean);
        }
        return Stream.of(beanFactory.getDependentBeans(bean))
                .filter(this::tookValuesOnce)
                .toList();
    }

    private boolean tookValuesOnce(String dependent) {
        Object holder = beanFactory.getSingleton(dependent);
        Object exposed = beanFactory.getSingleton(bean);
        return holder != null && exposed != null && !BeanFields.holds(Proxies.unwrap(holder), exposed);
    }
}
