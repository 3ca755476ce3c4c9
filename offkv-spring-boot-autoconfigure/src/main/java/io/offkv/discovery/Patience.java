package io.offkv.discovery;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.LoggerFactory;

/** Start-up and shutdown wait for the store only briefly: an outage must hold up neither. */
final class Patience {

    private static final Duration LIMIT = Duration.ofSeconds(5);

    private Patience() {}

    /** Returns when the attempt ends, in whichever way, or the limit is reached. Its failure is logged elsewhere. */
    static void await(CompletableFuture<?> attempt) {
        try {
            attempt.handle((value, error) -> true).get(LIMIT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            LoggerFactory.getLogger(Patience.class).warn("The store has not confirmed a change of registration yet");
        }
    }
}
