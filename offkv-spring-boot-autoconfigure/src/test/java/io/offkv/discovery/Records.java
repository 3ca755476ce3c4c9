package io.offkv.discovery;

import java.util.Map;
import org.springframework.cloud.client.serviceregistry.Registration;

/** Instances for tests. */
final class Records {

    private Records() {}

    static Registration registration(String id, int port) {
        return new OffkvRegistration("shop", id, "127.0.0.1", () -> port, false, Map.of());
    }

    static String json(InstanceStatus status) {
        return RecordWriter.write("/services/shop/a", registration("a", 8081), status, 0);
    }
}
