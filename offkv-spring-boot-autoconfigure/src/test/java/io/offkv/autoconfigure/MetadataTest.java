package io.offkv.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class MetadataTest {

    private static List<JsonObject> properties() throws IOException {
        String json = Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));
        return JsonParser.parseString(json).getAsJsonObject().getAsJsonArray("properties").asList().stream()
                .map(JsonElement::getAsJsonObject)
                .toList();
    }

    @Test
    void everyPropertyHasADescription() throws IOException {
        assertThat(properties())
                .isNotEmpty()
                .allSatisfy(property -> assertThat(property.get("description"))
                        .as(property.toString())
                        .isNotNull());
    }

    @Test
    void theManualListsEveryPropertyWithItsDefault() throws IOException {
        List<String> expected = properties().stream()
                .map(property -> property.get("name").getAsString() + "="
                        + (property.has("defaultValue")
                                ? property.get("defaultValue").getAsString()
                                : ""))
                .toList();
        List<String> listed = Pattern.compile("(?m)^\\| `([^`]+)` \\| (?:`([^`]+)` )?\\|")
                .matcher(Files.readString(Path.of("../docs/properties.md")))
                .results()
                .map(row -> row.group(1) + "=" + Objects.toString(row.group(2), ""))
                .toList();

        assertThat(listed).containsExactlyInAnyOrderElementsOf(expected);
    }
}
