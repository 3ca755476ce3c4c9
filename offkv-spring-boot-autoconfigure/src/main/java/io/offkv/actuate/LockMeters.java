package io.offkv.actuate;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter.MeterProvider;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.offkv.coordination.Locks;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Meters of locks. No tag holds a lock's name, as there can be millions. */
public final class LockMeters implements MeterBinder {

    private final Locks locks;

    public LockMeters(Locks locks) {
        this.locks = locks;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Gauge.builder("offkv.locks.held", locks, observed -> observed.held().size())
                .description("Locks that threads of this instance hold")
                .register(registry);
        MeterProvider<Timer> waits = Timer.builder("offkv.locks.waits")
                .description("Waits for a lock")
                .withRegistry(registry);
        locks.addObserver((shared, outcome, nanos) -> waits.withTags(
                        "mode",
                        shared ? "read" : "write",
                        "outcome",
                        outcome.name().toLowerCase(Locale.ROOT))
                .record(nanos, TimeUnit.NANOSECONDS));
    }
}
