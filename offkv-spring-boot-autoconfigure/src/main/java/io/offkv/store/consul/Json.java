package io.offkv.store.consul;

import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;

/** Reads Consul's answers without building a tree of them. */
final class Json {

    interface Reader<T> {
        T read(JsonReader json) throws IOException;
    }

    private Json() {}

    static <T> T parse(Reply reply, Reader<T> reader) {
        try {
            return reader.read(new JsonReader(new StringReader(reply.body())));
        } catch (IOException | IllegalStateException | NumberFormatException mayQuoteValues) {
            // Not a KvException, so that the client reports a write's outcome as unknown.
            throw new IllegalStateException("The answer is not Consul's JSON");
        }
    }

    /** Consul writes an empty array as null. */
    static <T> List<T> array(JsonReader json, Reader<T> element) throws IOException {
        List<T> elements = new ArrayList<>();
        if (json.peek() == JsonToken.NULL) {
            json.nextNull();
            return elements;
        }
        json.beginArray();
        while (json.hasNext()) {
            elements.add(element.read(json));
        }
        json.endArray();
        return elements;
    }

    /** Reads one member of an object, and skips the others. */
    static <T> T member(JsonReader json, String name, Reader<T> reader) throws IOException {
        json.beginObject();
        while (!json.nextName().equals(name)) {
            json.skipValue();
        }
        T value = reader.read(json);
        while (json.hasNext()) {
            var unused = json.nextName();
            json.skipValue();
        }
        json.endObject();
        return value;
    }
}
