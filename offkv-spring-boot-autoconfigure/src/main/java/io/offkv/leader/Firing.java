package io.offkv.leader;

import java.lang.StackWalker.StackFrame;
import java.time.Instant;
import java.util.Iterator;
import java.util.Set;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * A call of a cron job for a tick, as opposed to a call from the application's own code.
 *
 * @param missed whether it makes up for a tick that fell between two leaders
 */
record Firing(Instant at, boolean missed) {

    private static final String ATTRIBUTE = Firing.class.getName();
    private static final ThreadLocal<Firing> MISSED = new ThreadLocal<>();
    private static final Set<String> SCHEDULERS = Set.of(
            "org.springframework.scheduling.support.ScheduledMethodRunnable",
            "org.springframework.scheduling.annotation.ScheduledAnnotationReactiveSupport");

    /** Notes on the invocation what fired it. Must run on the caller's thread, before {@code @Async} leaves it. */
    static void note(MethodInvocation invocation, CronJob job) {
        Firing firing = MISSED.get();
        MISSED.remove();
        if (firing == null && isFromScheduler(invocation.getMethod().getName())) {
            firing = job.firingNow();
        }
        ((ProxyMethodInvocation) invocation).setUserAttribute(ATTRIBUTE, firing);
    }

    static @Nullable Firing of(MethodInvocation invocation) {
        return (Firing) ((ProxyMethodInvocation) invocation).getUserAttribute(ATTRIBUTE);
    }

    /** Makes the first cron job that {@code call} reaches run for this tick. */
    static void makeUpFor(Instant tick, Runnable call) {
        MISSED.set(new Firing(tick, true));
        try {
            call.run();
        } finally {
            MISSED.remove();
        }
    }

    /** Spring tells a scheduled method nothing of its trigger, so the stack is the only witness. */
    private static boolean isFromScheduler(String method) {
        return StackWalker.getInstance().walk(frames -> {
            String callee = "";
            for (Iterator<StackFrame> callers = frames.iterator(); callers.hasNext(); ) {
                StackFrame frame = callers.next();
                if (SCHEDULERS.contains(frame.getClassName())) {
                    return callee.equals(method);
                }
                callee = frame.getMethodName();
            }
            return false;
        });
    }
}
