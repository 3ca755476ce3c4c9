package io.offkv.leader;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the methods of a class that {@link LeaderOnly} covers, and refuses those that no proxy can guard. */
final class LeaderOnlyMethods {

    private LeaderOnlyMethods() {}

    static Map<Method, LeaderOnly> of(Class<?> type) {
        if (!AnnotationUtils.isCandidateClass(type, LeaderOnly.class)) {
            return Map.of();
        }
        LeaderOnly onClass = AnnotatedElementUtils.findMergedAnnotation(type, LeaderOnly.class);
        Map<Method, LeaderOnly> found = new HashMap<>();
        ReflectionUtils.doWithMethods(
                type,
                method -> {
                    LeaderOnly annotation = AnnotatedElementUtils.findMergedAnnotation(method, LeaderOnly.class);
                    if (annotation == null && onClass != null && isCoveredByClass(method)) {
                        annotation = onClass;
                    }
                    if (annotation != null) {
                        // Subclasses come first, so an override's annotation wins.
                        found.putIfAbsent(implementationOf(method, type), annotation);
                    }
                },
                ReflectionUtils.USER_DECLARED_METHODS);
        found.keySet().forEach(method -> check(method, type));
        return found;
    }

    static Method implementationOf(Method method, Class<?> type) {
        return AopUtils.getMostSpecificMethod(method, type);
    }

    static Set<Scheduled> schedulesOf(Method method) {
        return AnnotatedElementUtils.getMergedRepeatableAnnotations(method, Scheduled.class, Schedules.class);
    }

    static IllegalStateException refusal(Method method, String why) {
        return new IllegalStateException(
                "@LeaderOnly cannot guard " + ClassUtils.getQualifiedMethodName(method) + ": " + why);
    }

    private static boolean isCoveredByClass(Method method) {
        int modifiers = method.getModifiers();
        return !schedulesOf(method).isEmpty()
                || AnnotatedElementUtils.hasAnnotation(method, EventListener.class)
                || (Modifier.isPublic(modifiers)
                        && !Modifier.isStatic(modifiers)
                        && !ReflectionUtils.isObjectMethod(method)
                        && !isLifecycleCallback(method));
    }

    private static boolean isLifecycleCallback(Method method) {
        MergedAnnotations annotations = MergedAnnotations.from(method);
        return annotations.isPresent("jakarta.annotation.PostConstruct")
                || annotations.isPresent("jakarta.annotation.PreDestroy")
                || implementsMethodOf(InitializingBean.class, method)
                || implementsMethodOf(DisposableBean.class, method);
    }

    private static boolean implementsMethodOf(Class<?> callback, Method method) {
        return callback.isAssignableFrom(method.getDeclaringClass()) && ClassUtils.hasMethod(callback, method);
    }

    private static void check(Method method, Class<?> type) {
        int modifiers = method.getModifiers();
        int barred = modifiers & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
        if (barred != 0) {
            throw refusal(method, "it is " + Modifier.toString(barred) + ", so no proxy can override it");
        }
        if (Modifier.isFinal(type.getModifiers())) {
            throw refusal(method, "its class is final, so no proxy can extend it");
        }
        if (!Modifier.isPublic(modifiers)
                && !Modifier.isProtected(modifiers)
                && !method.getDeclaringClass().getPackageName().equals(type.getPackageName())) {
            throw refusal(method, "it is package-private in another package than " + type.getName());
        }
        if (isLifecycleCallback(method)) {
            throw refusal(method, "Spring calls it without the proxy. Listen for LeadershipGrantedEvent instead");
        }
        if (ResultKind.of(method.getReturnType()) == null) {
            throw refusal(
                    method,
                    "a skipped call has no " + method.getReturnType().getSimpleName()
                            + " to return. Return void, Optional, CompletableFuture, Mono or Flux");
        }
        if (schedulesOf(method).stream()
                        .map(schedule -> schedule.cron().isEmpty())
                        .distinct()
                        .count()
                > 1) {
            throw refusal(method, "its cron ticks cannot be told from its other schedule's. Use a method for each");
        }
    }
}
