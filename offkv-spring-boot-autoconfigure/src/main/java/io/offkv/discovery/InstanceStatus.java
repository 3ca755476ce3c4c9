package io.offkv.discovery;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.cloud.client.ServiceInstance;

/** Whether an instance wants requests. */
enum InstanceStatus {
    UP,
    OUT_OF_SERVICE,
    DOWN;

    static final String METADATA_KEY = "instance_status";

    static InstanceStatus of(String text) {
        String name = text.strip().replace('-', '_');
        return Stream.of(values())
                .filter(status -> status.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "An instance's status must be one of " + Arrays.toString(values())));
    }

    /** Other tools write statuses of their own; any but UP, or none, means "send nothing". */
    static boolean isUp(ServiceInstance instance) {
        Map<String, String> metadata = instance.getMetadata();
        String status = metadata == null ? null : metadata.get(METADATA_KEY);
        return status == null || status.isBlank() || status.strip().equalsIgnoreCase(UP.name());
    }
}
