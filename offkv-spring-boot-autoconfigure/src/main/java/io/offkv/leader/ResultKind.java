package io.offkv.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** What a guarded method may return: something that can stand for "skipped". */
enum ResultKind {
    NOTHING,
    OPTIONAL,
    FUTURE,
    REACTIVE;

    private static final Set<String> REACTIVE_TYPES =
            Set.of("reactor.core.publisher.Mono", "reactor.core.publisher.Flux", "org.reactivestreams.Publisher");

    static @Nullable ResultKind of(Class<?> type) {
        if (type == void.class || type == Void.class) {
            return NOTHING;
        }
        if (type == Optional.class) {
            return OPTIONAL;
        }
        if (type == Future.class || type == CompletionStage.class || type == CompletableFuture.class) {
            return FUTURE;
        }
        return REACTIVE_TYPES.contains(type.getName())
                        && ClassUtils.isPresent("reactor.core.publisher.Flux", ResultKind.class.getClassLoader())
                ? REACTIVE
                : null;
    }

    @Nullable
    Object skipped() {
        return switch (this) {
            case OPTIONAL -> Optional.empty();
            case FUTURE -> completedFuture(null);
            case NOTHING, REACTIVE -> null;
        };
    }
}
