package io.offkv.store.consul;

import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import io.offkv.kv.Entry;
import java.io.IOException;
import java.util.Base64;

/** A key as Consul sends it. The value stays in Base64 until it is known to be needed. */
record Row(String path, String encodedValue, long version, long createdVersion, boolean leased) {

    static Row read(JsonReader json) throws IOException {
        String path = "";
        String value = "";
        long version = 0;
        long createdVersion = 0;
        boolean leased = false;
        json.beginObject();
        while (json.hasNext()) {
            switch (json.nextName()) {
                case "Key" -> path = json.nextString();
                case "Value" -> value = textOrEmpty(json);
                case "ModifyIndex" -> version = json.nextLong();
                case "CreateIndex" -> createdVersion = json.nextLong();
                case "Session" -> leased = !textOrEmpty(json).isEmpty();
                default -> json.skipValue();
            }
        }
        json.endObject();
        return new Row(path, value, version, createdVersion, leased);
    }

    private static String textOrEmpty(JsonReader json) throws IOException {
        if (json.peek() == JsonToken.NULL) {
            json.nextNull();
            return "";
        }
        return json.nextString();
    }

    Entry toEntry(Layout layout) {
        return new Entry(layout.keyOf(path), Base64.getDecoder().decode(encodedValue), version, createdVersion, leased);
    }

    @Override
    public String toString() {
        return path + "@" + version;
    }
}
