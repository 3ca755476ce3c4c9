package io.offkv.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.offkv.kv.Keys;
import java.util.List;
import java.util.Map;
import org.springframework.cloud.client.ServiceInstance;

/** Writes Spring Cloud ZooKeeper's JSON, with every member that its reader needs. */
final class RecordWriter {

    private static final String PAYLOAD_CLASS = "org.springframework.cloud.zookeeper.discovery.ZookeeperInstance";
    private static final List<String> URI_PARTS = List.of("scheme", "://", "address", ":", "port");

    private RecordWriter() {}

    /** Throws {@link InvalidRecordException} rather than write what callers would refuse. */
    static String write(String key, ServiceInstance instance, InstanceStatus status, long registeredAtMillis) {
        JsonObject record = identity(new JsonObject(), key);
        record.addProperty("address", Addresses.host(instance.getHost()));
        record.addProperty("port", instance.getPort());
        record.addProperty("sslPort", instance.isSecure() ? Integer.valueOf(instance.getPort()) : null);
        record.add("payload", payload(key, instance, status));
        record.addProperty("registrationTimeUTC", registeredAtMillis);
        record.addProperty("serviceType", "DYNAMIC");
        record.add("uriSpec", uriSpec());
        byte[] value = record.toString().getBytes(UTF_8);
        RecordReader.read(key, value);
        // As it will be read back: UTF-8 cannot hold every Java string.
        return new String(value, UTF_8);
    }

    private static JsonObject identity(JsonObject target, String key) {
        target.addProperty("name", ServiceKeys.serviceOf(key));
        target.addProperty("id", Keys.name(key));
        return target;
    }

    private static JsonObject payload(String key, ServiceInstance instance, InstanceStatus status) {
        JsonObject metadata = new JsonObject();
        Map<String, String> given = instance.getMetadata();
        if (given != null) {
            given.forEach(metadata::addProperty);
        }
        metadata.addProperty(InstanceStatus.METADATA_KEY, status.name());
        JsonObject payload = new JsonObject();
        payload.addProperty("@class", PAYLOAD_CLASS);
        identity(payload, key).add("metadata", metadata);
        return payload;
    }

    private static JsonObject uriSpec() {
        JsonArray parts = new JsonArray();
        for (String value : URI_PARTS) {
            JsonObject part = new JsonObject();
            part.addProperty("value", value);
            part.addProperty("variable", !value.startsWith(":"));
            parts.add(part);
        }
        JsonObject spec = new JsonObject();
        spec.add("parts", parts);
        return spec;
    }
}
