package io.offkv.leader;

import static java.util.Objects.requireNonNull;

import io.offkv.kv.spi.Futures;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** One {@link LeaderOnly} method of one bean. It outlives the bean's instances, which a scope may replace. */
final class GuardedMethod {

    final String name;
    final @Nullable CronJob cron;
    private final Class<?> returnType;
    private final ResultKind result;
    private final Supplier<JobGate> gate;

    GuardedMethod(String name, Method method, Supplier<JobGate> gate, @Nullable CronJob cron) {
        this.name = name;
        this.returnType = method.getReturnType();
        this.result = requireNonNull(ResultKind.of(returnType));
        this.gate = gate;
        this.cron = cron;
    }

    /** Makes the instance stand in this method's election. */
    void enrol() {
        var unused = gate.get();
    }

    @Nullable
    Object invoke(MethodInvocation invocation) throws Throwable {
        Firing firing = cron == null ? null : Firing.of(invocation);
        if (result == ResultKind.REACTIVE) {
            // The scheduler calls the method once, and subscribes on each tick.
            return ReactiveJobs.guard(
                    returnType,
                    () -> admit(firing == null || cron == null || firing.missed() ? firing : cron.firingNow()),
                    (ProxyMethodInvocation) invocation);
        }
        Job job = admit(firing);
        if (job == null) {
            return result.skipped();
        }
        Object value = job.call(invocation::proceed);
        if (value instanceof CompletionStage<?> stage) {
            CompletableFuture<?> future = stage.toCompletableFuture();
            Futures.onEnd(job.aborted, () -> future.cancel(true));
            Futures.onDone(future, done -> job.end(true), error -> job.end(false));
        } else {
            job.end(true);
        }
        return value;
    }

    private @Nullable Job admit(@Nullable Firing firing) {
        Job job = gate.get().admit(name);
        return job == null || cron == null || firing == null || cron.claim(job, firing) ? job : null;
    }
}
