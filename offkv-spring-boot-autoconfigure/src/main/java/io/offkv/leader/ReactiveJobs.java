package io.offkv.leader;

import io.offkv.coordination.Grant;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.ProxyMethodInvocation;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;

/** Makes each subscription to a guarded method's result a job. Loaded only where Reactor is. */
final class ReactiveJobs {

    private static final Logger log = LoggerFactory.getLogger(ReactiveJobs.class);

    private ReactiveJobs() {}

    static Object guard(Class<?> returnType, Supplier<@Nullable Job> admission, ProxyMethodInvocation invocation) {
        Flux<Object> guarded = Flux.defer(() -> {
            Job job = admission.get();
            return job == null ? Flux.empty() : run(job, invocation);
        });
        // Unlike next(), this lets the source complete, and with it a transaction around it.
        return returnType == Mono.class ? guarded.singleOrEmpty() : guarded;
    }

    static void subscribe(Object publisher, String job) {
        var unused =
                Flux.from((Publisher<?>) publisher).subscribe(value -> {}, error -> log.error("{} failed", job, error));
    }

    private static Flux<Object> run(Job job, ProxyMethodInvocation invocation) {
        try {
            Publisher<?> source = (Publisher<?>) job.call(invocation.invocableClone()::proceed);
            return (source == null ? Flux.empty() : Flux.<Object>from(source))
                    .takeUntilOther(Mono.fromFuture(job.aborted, true).thenReturn(true))
                    .concatWith(Mono.defer(() -> job.aborted.isDone()
                            ? Mono.error(new CancellationException("Leadership has ended"))
                            : Mono.empty()))
                    .doFinally(signal -> job.end(signal != SignalType.ON_ERROR))
                    .contextWrite(context -> context.put(Grant.class, job.term));
        } catch (Throwable e) {
            return Flux.error(e);
        }
    }
}
