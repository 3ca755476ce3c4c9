package io.offkv.config;

import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds where a bean takes {@code @Value}s. */
final class Injections {

    /**
     * A field, method or constructor.
     *
     * @param arguments what Spring resolves for it
     * @param expressions the texts of its annotations
     */
    record Injection(Member member, List<DependencyDescriptor> arguments, List<String> expressions) {}

    private Injections() {}

    /** The fields and methods that Spring fills after construction. */
    static List<Injection> members(Class<?> beanClass) {
        List<Injection> found = new ArrayList<>();
        Class<?> type = ClassUtils.getUserClass(beanClass);
        if (type.isRecord() || type.getClassLoader() == null) {
            return found;
        }
        ReflectionUtils.doWithFields(type, field -> {
            String expression = expression(field.getDeclaredAnnotations());
            if (expression != null && !Modifier.isStatic(field.getModifiers())) {
                DependencyDescriptor descriptor = new DependencyDescriptor(field, true);
                descriptor.setContainingClass(type);
                found.add(new Injection(field, List.of(descriptor), List.of(expression)));
            }
        });
        ReflectionUtils.doWithMethods(type, method -> {
            Annotation[] annotations =
                    method.getParameterCount() == 0 ? new Annotation[0] : method.getDeclaredAnnotations();
            if (annotations.length > 0
                    && !method.isBridge()
                    && !Modifier.isStatic(method.getModifiers())
                    && (expression(annotations) != null || isInjected(method))
                    && !isOverridden(method, type)) {
                addCall(found, method, type, true);
            }
        });
        return found;
    }

    /** The arguments of the factory method, or else of the constructors. */
    static List<Injection> arguments(Class<?> beanClass, @Nullable Method factoryMethod) {
        List<Injection> found = new ArrayList<>();
        Class<?> type = ClassUtils.getUserClass(beanClass);
        if (factoryMethod != null) {
            addCall(found, factoryMethod, factoryMethod.getDeclaringClass(), false);
        } else {
            Constructor<?>[] constructors = type.getDeclaredConstructors();
            for (Constructor<?> constructor : constructors) {
                if (constructors.length == 1 || isInjected(constructor)) {
                    addCall(found, constructor, type, false);
                }
            }
        }
        return found;
    }

    private static void addCall(List<Injection> found, Executable call, Class<?> type, boolean allArguments) {
        String ofAll = allArguments ? expression(call.getDeclaredAnnotations()) : null;
        List<DependencyDescriptor> arguments = new ArrayList<>();
        List<String> expressions = new ArrayList<>();
        for (int i = 0; i < call.getParameterCount(); i++) {
            MethodParameter parameter = MethodParameter.forExecutable(call, i);
            String own = expression(parameter.getParameterAnnotations());
            String expression = own == null ? ofAll : own;
            if (expression != null) {
                expressions.add(expression);
            }
            if (expression != null || allArguments) {
                DependencyDescriptor descriptor = new DependencyDescriptor(parameter, true);
                descriptor.setContainingClass(type);
                arguments.add(descriptor);
            }
        }
        if (!expressions.isEmpty()) {
            found.add(new Injection(call, arguments, expressions));
        }
    }

    /** A public class gets a bridge, which is no override, to each public method of a parent that is not public. */
    private static boolean isOverridden(Method method, Class<?> type) {
        return !method.equals(BridgeMethodResolver.findBridgedMethod(ClassUtils.getMostSpecificMethod(method, type)));
    }

    private static boolean isInjected(Executable call) {
        MergedAnnotations annotations = MergedAnnotations.from(call.getDeclaredAnnotations());
        return annotations.isPresent(Autowired.class) || annotations.isPresent("jakarta.inject.Inject");
    }

    private static @Nullable String expression(Annotation[] annotations) {
        return annotations.length == 0
                ? null
                : MergedAnnotations.from(annotations)
                        .get(Value.class)
                        .getValue("value", String.class)
                        .orElse(null);
    }
}
