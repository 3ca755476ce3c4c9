package io.offkv.leader;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method only on the instance that leads, and skips it elsewhere. On a class it covers the public instance
 * methods, and all that are {@code @Scheduled} or an {@code @EventListener}.
 *
 * <p>The method returns nothing, an {@code Optional}, a future, a {@code Mono} or a {@code Flux}; a skipped call gives an
 * empty one. It is interrupted or cancelled when leadership is lost, and {@link LeaderJob} gives it its fencing token.
 * Each tick of a {@code @Scheduled} cron runs at most once in the cluster. A method that cannot be guarded stops
 * start-up.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface LeaderOnly {

    /** The name of the election. Placeholders are resolved once, at start-up. */
    String value() default LeaderElection.DEFAULT;
}
