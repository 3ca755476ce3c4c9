package io.offkv.config;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Properties have changed, and every live bean shows it. */
public final class OffkvConfigChangedEvent extends OffkvConfigEvent {

    private final transient Map<String, Values> changes;
    private final Duration refreshTime;

    OffkvConfigChangedEvent(OffkvConfig source, Map<String, Values> changes, Duration refreshTime) {
        super(source);
        this.changes = Collections.unmodifiableMap(changes);
        this.refreshTime = refreshTime;
    }

    /** By property name. A write that a higher source hides is not among them. */
    public Map<String, Values> changes() {
        return changes;
    }

    /** How long it took to parse, validate and apply. */
    public Duration refreshTime() {
        return refreshTime;
    }

    /** A property's values, with placeholders unresolved; null where it is not set. */
    public record Values(
            @Nullable String oldValue, @Nullable String newValue) {

        @Override
        public String toString() {
            return oldValue == null ? "added" : newValue == null ? "removed" : "changed";
        }
    }
}
