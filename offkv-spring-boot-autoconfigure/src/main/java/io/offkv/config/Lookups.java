package io.offkv.config;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.context.annotation.Lazy;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Tells whether a bean can get at other beans in a way that Spring keeps no record of. */
final class Lookups {

    private Lookups() {}

    static boolean arePossible(Class<?> beanClass, @Nullable Method factoryMethod) {
        Class<?> type = ClassUtils.getUserClass(beanClass);
        List<Executable> calls = new ArrayList<>(List.of(type.getDeclaredConstructors()));
        calls.addAll(List.of(ReflectionUtils.getUniqueDeclaredMethods(type)));
        if (factoryMethod != null) {
            calls.add(factoryMethod);
        }
        return hasFinderField(type)
                || (factoryMethod != null && hasFinderField(factoryMethod.getDeclaringClass()))
                || calls.stream()
                        .flatMap(call -> Stream.of(call.getParameters()))
                        .anyMatch(parameter -> isFinder(parameter.getType(), parameter));
    }

    private static boolean hasFinderField(Class<?> type) {
        return type != Object.class
                && !type.isInterface()
                && (Stream.of(type.getDeclaredFields()).anyMatch(field -> isFinder(field.getType(), field))
                        || hasFinderField(type.getSuperclass()));
    }

    private static boolean isFinder(Class<?> type, AnnotatedElement element) {
        return BeanFactory.class.isAssignableFrom(type)
                || ObjectFactory.class.isAssignableFrom(type)
                || type.getName().equals("jakarta.inject.Provider")
                || element.isAnnotationPresent(Lazy.class);
    }
}
