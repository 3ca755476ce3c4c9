package io.offkv.actuate;

import io.offkv.config.ConfigStatus;
import java.util.List;

/**
 * What one instance tells the others of its configuration. Its JSON is a stored format.
 *
 * @param version the configuration version that it runs
 * @param since when it began to, in ISO 8601
 * @param heldBack the first of the changes that it rejected
 */
public record FleetMember(String id, String version, String since, List<ConfigStatus.HeldBack> heldBack) {

    private static final int MAX_HELD_BACK = 20;

    static FleetMember of(String id, ConfigStatus status) {
        return new FleetMember(
                id,
                status.version(),
                status.since().toString(),
                status.heldBack().stream().limit(MAX_HELD_BACK).toList());
    }
}
