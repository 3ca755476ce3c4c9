package io.offkv.it.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.offkv.kv.Lease;
import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;

/** Waits for what must come true. The bound only keeps a failing test from hanging, and is no claim of speed. */
public final class Eventually {

    private Eventually() {}

    /** Waits for a renewal to push the lease's deadline past where it is now. */
    public static void isRenewed(Lease lease) {
        long deadline = System.nanoTime() + lease.remaining().toNanos();
        holds(() -> assertThat(System.nanoTime() + lease.remaining().toNanos() - deadline)
                .as("a renewal since")
                .isGreaterThan(lease.ttl().toNanos() / 8));
        assertThat(lease.isValid()).isTrue();
    }

    public static void holds(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .untilAsserted(assertion);
    }
}
