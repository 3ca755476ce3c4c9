package io.offkv.autoconfigure;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.Conditional;

/** Matches unless {@code offkv.enabled} or one of the given switches is off. A mistyped switch is an error. */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@Conditional(OnOffkvEnabled.class)
@interface ConditionalOnOffkvEnabled {

    /** Further properties, such as {@code offkv.leader.enabled}. Each is on unless set. */
    String[] value() default {};
}
