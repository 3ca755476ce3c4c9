package io.offkv.config;

import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.CollectionFactory;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Copies and updates JavaBeans by their fields, so that binding never has to touch one that is in use. */
final class BeanFields {

    private static final SpringObjenesis OBJENESIS = new SpringObjenesis();

    private BeanFields() {}

    /** Whether all its fields can be reached, which those of the JDK's classes cannot. */
    static boolean isOpen(Class<?> type) {
        return type == Object.class
                || (type.getClassLoader() != null
                        && !type.isHidden()
                        && !type.isArray()
                        && type.getModule().isOpen(type.getPackageName(), BeanFields.class.getModule())
                        && isOpen(type.getSuperclass()));
    }

    /** Remembers an object as it is now, and makes copies of that. They share only what a binder cannot alter. */
    static Supplier<Object> template(Object bean) {
        return template(bean, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    private static Supplier<Object> template(Object bean, Set<Object> seen) {
        seen.add(bean);
        Class<?> type = bean.getClass();
        Map<Field, Supplier<?>> values = new HashMap<>();
        for (Field field : fieldsOf(type)) {
            Object value = ReflectionUtils.getField(field, bean);
            if (value instanceof Map || value instanceof Collection) {
                Object original = copyOfContainer(value, field);
                values.put(field, () -> copyOfContainer(original, field));
            } else if (value != null
                    && !seen.contains(value)
                    && isJavaBean(value.getClass())
                    && hasGetter(type, value)) {
                values.put(field, template(value, seen));
            } else {
                values.put(field, () -> value);
            }
        }
        return () -> {
            Object copy = OBJENESIS.newInstance(type);
            values.forEach((field, value) -> ReflectionUtils.setField(field, copy, value.get()));
            return copy;
        };
    }

    /** Gives {@code live} each field in which {@code after} differs from {@code before}, in one write a field. */
    static void update(Object live, Object before, Object after) {
        for (Field field : fieldsOf(live.getClass())) {
            Object was = ReflectionUtils.getField(field, before);
            Object next = ReflectionUtils.getField(field, after);
            if (Objects.deepEquals(was, next) && (was == null || isSame(was, next) || !isJavaBean(was.getClass()))) {
                continue;
            }
            Object now = ReflectionUtils.getField(field, live);
            if (was != null
                    && next != null
                    && now != null
                    && was.getClass() == next.getClass()
                    && now.getClass() == next.getClass()
                    && isJavaBean(next.getClass())) {
                update(now, was, next);
                continue;
            }
            if (now instanceof Map<?, ?> nowMap && was instanceof Map<?, ?> wasMap && next instanceof Map) {
                next = withEntriesFromCode(nowMap, wasMap, next, field);
            }
            VarHandle.releaseFence();
            ReflectionUtils.setField(field, live, next);
        }
    }

    @SuppressWarnings("unchecked")
    private static Object withEntriesFromCode(Map<?, ?> now, Map<?, ?> was, Object next, Field field) {
        Map<Object, Object> fromCode = new LinkedHashMap<>(now);
        fromCode.keySet().removeAll(was.keySet());
        if (fromCode.isEmpty()) {
            return next;
        }
        Map<Object, Object> merged = (Map<Object, Object>) copyOfContainer(next, field);
        fromCode.forEach(merged::putIfAbsent);
        return merged;
    }

    @SuppressWarnings("unchecked")
    private static Object copyOfContainer(Object value, Field field) {
        Class<?> type = value.getClass();
        boolean sameClass = !(value instanceof SortedMap || value instanceof SortedSet)
                && Modifier.isPublic(type.getModifiers())
                && ClassUtils.hasConstructor(type);
        Object copy;
        if (value instanceof Map<?, ?> map) {
            copy = sameClass
                    ? BeanUtils.instantiateClass(type)
                    : CollectionFactory.createApproximateMap(map, map.size());
            ((Map<Object, Object>) copy).putAll(map);
        } else {
            Collection<?> items = (Collection<?>) value;
            copy = sameClass
                    ? BeanUtils.instantiateClass(type)
                    : CollectionFactory.createApproximateCollection(items, items.size());
            ((Collection<Object>) copy).addAll(items);
        }
        // What is left is declared as some library's immutable type, which a binder cannot alter.
        return field.getType().isInstance(copy) ? copy : value;
    }

    private static boolean isJavaBean(Class<?> type) {
        return type != Object.class
                && isOpen(type)
                && (Stream.of(type.getDeclaredConstructors())
                                .anyMatch(constructor -> constructor.getParameterCount() == 0)
                        || hasMethod(type, method -> method.getName().startsWith("set")));
    }

    private static boolean hasGetter(Class<?> type, Object value) {
        return hasMethod(
                type,
                method -> method.getParameterCount() == 0
                        && method.getReturnType() != Object.class
                        && method.getReturnType().isInstance(value));
    }

    private static boolean hasMethod(Class<?> type, Predicate<Method> wanted) {
        return type != Object.class
                && (Stream.of(ReflectionUtils.getDeclaredMethods(type))
                                .anyMatch(method -> !Modifier.isStatic(method.getModifiers()) && wanted.test(method))
                        || hasMethod(type.getSuperclass(), wanted));
    }

    /** Whether {@code holder} has the object in one of its fields. */
    static boolean holds(Object holder, Object held) {
        return isOpen(holder.getClass())
                && fieldsOf(holder.getClass()).stream()
                        .anyMatch(field -> isSame(held, ReflectionUtils.getField(field, holder)));
    }

    @SuppressWarnings("ReferenceEquality")
    static boolean isSame(Object one, @Nullable Object other) {
        return one == other;
    }

    private static List<Field> fieldsOf(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        ReflectionUtils.doWithFields(type, fields::add, field -> !Modifier.isStatic(field.getModifiers()));
        fields.forEach(ReflectionUtils::makeAccessible);
        return fields;
    }
}
