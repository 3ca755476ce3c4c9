package io.offkv.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import io.offkv.kv.Keys;
import java.io.IOException;
import java.io.StringReader;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.client.DefaultServiceInstance;
import org.springframework.cloud.client.ServiceInstance;

/** Reads Spring Cloud ZooKeeper's JSON. The key, not the record, names the service and the instance. */
final class RecordReader {

    static final int MAX_BYTES = 64 * 1024;
    static final int MAX_NESTING = 32;

    private RecordReader() {}

    /** Throws {@link InvalidRecordException}, and nothing else, for a value that is no usable record. */
    static ServiceInstance read(String key, byte[] value) {
        JsonObject record = parse(value);
        String address = text(record, "address");
        String sslPort = text(record, "sslPort");
        String port = sslPort != null ? sslPort : text(record, "port");
        if (address == null || port == null) {
            throw new InvalidRecordException("the record has no " + (address == null ? "address" : "port"));
        }
        return new DefaultServiceInstance(
                Keys.name(key),
                ServiceKeys.serviceOf(key),
                Addresses.host(address),
                Addresses.port(port),
                sslPort != null,
                metadata(record));
    }

    private static JsonObject parse(byte[] value) {
        if (value.length > MAX_BYTES) {
            throw new InvalidRecordException("the record has " + value.length + " bytes; the limit is " + MAX_BYTES);
        }
        JsonReader reader = new JsonReader(new StringReader(new String(value, UTF_8)));
        reader.setStrictness(Strictness.STRICT);
        reader.setNestingLimit(MAX_NESTING);
        try {
            if (JsonParser.parseReader(reader) instanceof JsonObject record
                    && reader.peek() == JsonToken.END_DOCUMENT) {
                return record;
            }
        } catch (JsonParseException | IOException e) {
            // Gson's message may quote the record, so it is not passed on.
            throw new InvalidRecordException(
                    "the record is not valid JSON, or nests deeper than " + MAX_NESTING + " levels");
        }
        throw new InvalidRecordException("the record is not a JSON object");
    }

    private static Map<String, String> metadata(JsonObject record) {
        Map<String, String> metadata = new LinkedHashMap<>();
        // Plain Curator apps have payloads of any shape.
        if (record.get("payload") instanceof JsonObject payload
                && payload.get("metadata") instanceof JsonObject entries) {
            for (String name : entries.keySet()) {
                String value = text(entries.get(name), "a metadata value");
                if (value != null) {
                    metadata.put(name, value);
                }
            }
        }
        if ("false".equalsIgnoreCase(text(record, "enabled"))) {
            metadata.put(InstanceStatus.METADATA_KEY, InstanceStatus.OUT_OF_SERVICE.name());
        }
        return Collections.unmodifiableMap(metadata);
    }

    private static @Nullable String text(JsonObject record, String member) {
        return text(record.get(member), member);
    }

    private static @Nullable String text(@Nullable JsonElement element, String what) {
        if (element == null || element.isJsonNull()) {
            return null;
        }
        if (!element.isJsonPrimitive()) {
            throw new InvalidRecordException(what + " is a list or an object");
        }
        return element.getAsString();
    }
}
