package io.offkv.store.consul;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class EncodingTest {

    @Property(seed = "1", tries = 300)
    void aPathStaysAPathInAUrl(@ForAll String path) {
        URI uri = URI.create("/v1/kv/" + Layout.inUrl(path) + "?keys");

        assertThat(uri.getPath()).isEqualTo("/v1/kv/" + path);
        assertThat(uri.getQuery()).isEqualTo("keys");
    }

    @Property(seed = "1", tries = 300)
    void aPathAndAValueStayThemselvesInATransaction(@ForAll String path, @ForAll byte[] value) {
        var op = JsonParser.parseString(Op.toJson(List.of(Op.set(path, value))))
                .getAsJsonArray()
                .get(0)
                .getAsJsonObject()
                .getAsJsonObject("KV");

        assertThat(op.get("Key").getAsString()).isEqualTo(path);
        assertThat(Base64.getDecoder().decode(op.get("Value").getAsString())).isEqualTo(value);
    }
}
