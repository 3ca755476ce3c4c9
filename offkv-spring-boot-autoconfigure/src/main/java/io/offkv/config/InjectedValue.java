package io.offkv.config;

import static java.util.Objects.requireNonNull;

import io.offkv.config.Injections.Injection;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ReflectionUtils;

/** One {@code @Value} field or setter, which is filled again; or, without a target, any that is only checked. */
final class InjectedValue extends Dependent {

    private final Injection injection;
    private final @Nullable Object target;
    private final ConfigurableListableBeanFactory beanFactory;
    private final Binding binding;

    /** Spring leaves a field as it was if its value is null. */
    private final @Nullable Object initial;

    InjectedValue(
            String bean,
            Injection injection,
            @Nullable Object target,
            ConfigurableListableBeanFactory beanFactory,
            Binding binding) {
        super(bean);
        this.injection = injection;
        this.target = target;
        this.beanFactory = beanFactory;
        this.binding = binding;
        if (target != null && injection.member() instanceof Field field) {
            ReflectionUtils.makeAccessible(field);
            initial = ReflectionUtils.getField(field, target);
        } else {
            initial = null;
        }
    }

    /**
     * Finds the placeholders and the beans that this uses, without running its SpEL a second time.
     *
     * @return whether its SpEL may have read further properties
     */
    boolean subscribe(Reads index) {
        boolean mayReadMore = false;
        for (String expression : injection.expressions()) {
            mayReadMore |= Expressions.subscribe(this, expression, beanFactory, index);
        }
        return mayReadMore;
    }

    @Override
    Runnable prepare(Version before) {
        @Nullable
        Object[] values = injection.arguments().stream()
                .map(argument -> beanFactory.resolveDependency(argument, bean))
                .toArray();
        if (injection.member() instanceof Field field) {
            binding.validate(field, values[0]);
        }
        return target == null ? NOTHING : () -> inject(requireNonNull(target), values);
    }

    /** A configuration class has its values in order to hand them to the beans that it makes. */
    @Override
    List<String> leftStale(String name) {
        boolean madeSingleton = Stream.of(beanFactory.getDependentBeans(bean))
                .filter(made -> beanFactory.containsSingleton(made) && beanFactory.containsBeanDefinition(made))
                .anyMatch(
                        made -> bean.equals(beanFactory.getBeanDefinition(made).getFactoryBeanName()));
        return madeSingleton ? List.of(bean) : List.of();
    }

    private void inject(Object into, @Nullable Object[] values) {
        // The field is seldom volatile: whoever sees the new object must see all of it.
        VarHandle.releaseFence();
        if (injection.member() instanceof Field field) {
            ReflectionUtils.setField(field, into, values[0] == null ? initial : values[0]);
        } else if (injection.member() instanceof Method method) {
            ReflectionUtils.makeAccessible(method);
            ReflectionUtils.invokeMethod(method, into, values);
        }
    }
}
