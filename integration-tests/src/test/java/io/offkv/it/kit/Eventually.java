package io.offkv.it.kit;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;

/** Waits for what must come true. The bound only keeps a failing test from hanging, and is no claim of speed. */
public final class Eventually {

    private Eventually() {}

    public static void holds(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .untilAsserted(assertion);
    }
}
