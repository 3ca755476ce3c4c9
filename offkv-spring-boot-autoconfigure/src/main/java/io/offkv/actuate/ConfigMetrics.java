package io.offkv.actuate;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.offkv.config.OffkvConfig;
import io.offkv.config.OffkvConfigChangedEvent;
import io.offkv.config.OffkvConfigEvent;
import io.offkv.config.OffkvConfigRejectedEvent;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.ApplicationListener;

/** Meters of live configuration. */
public final class ConfigMetrics implements MeterBinder, ApplicationListener<OffkvConfigEvent> {

    private record Meters(Timer refreshes, Counter rejections) {}

    private final OffkvConfig config;
    private final Set<Meters> bound = ConcurrentHashMap.newKeySet();

    public ConfigMetrics(OffkvConfig config) {
        this.config = config;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        bound.add(new Meters(
                Timer.builder("offkv.config.refresh")
                        .description("Time to parse, validate and apply a change")
                        .register(registry),
                Counter.builder("offkv.config.rejections")
                        .description("Changes that were held back")
                        .register(registry)));
        Gauge.builder(
                        "offkv.config.held",
                        config,
                        running -> running.status().heldBack().size())
                .description("Keys that are held back now")
                .register(registry);
        Gauge.builder(
                        "offkv.config.stale",
                        config,
                        running -> running.status().needsRestart().size())
                .description("Uses of an old value that last until a restart")
                .register(registry);
    }

    @Override
    public void onApplicationEvent(OffkvConfigEvent event) {
        for (Meters meters : bound) {
            if (event instanceof OffkvConfigChangedEvent changed) {
                meters.refreshes().record(changed.refreshTime());
            } else if (event instanceof OffkvConfigRejectedEvent) {
                meters.rejections().increment();
            }
        }
    }
}
