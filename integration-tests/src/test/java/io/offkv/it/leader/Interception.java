package io.offkv.it.leader;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.offkv.kv.AsyncKvClient;
import io.offkv.kv.KvClient;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.Txn;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.util.ReflectionUtils;

/** Clients with one method wrapped, for faults that no proxy can time exactly. */
final class Interception {

    private Interception() {}

    static <T> T around(Class<T> type, T target, String name, BiFunction<Object[], Supplier<Object>, Object> advice) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Supplier<Object> call = () -> ReflectionUtils.invokeMethod(method, target, arguments);
                    return method.getName().equals(name) ? advice.apply(arguments, call) : call.get();
                }));
    }

    /** The first async commit ends with an unknown outcome, and is applied only when {@code network} runs it. */
    @SuppressWarnings("FutureReturnValueIgnored") // The proxy hands it to the caller.
    static KvClient firstCommit(KvClient client, Consumer<Runnable> network) {
        AtomicBoolean first = new AtomicBoolean(true);
        AsyncKvClient async = around(AsyncKvClient.class, client.async(), "commit", (arguments, call) -> {
            if (!first.getAndSet(false)) {
                return call.get();
            }
            network.accept(() -> client.commit((Txn) arguments[0]));
            return failedFuture(new OutcomeUnknownException("The reply was lost"));
        });
        return around(KvClient.class, client, "async", (arguments, call) -> async);
    }
}
