package io.offkv.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

class LayerTest {

    @net.jqwik.api.Property(tries = 10, seed = "7")
    void aLayerBuiltByChangesEqualsOneBuiltAtOnce(@ForAll @Size(600) List<@IntRange(max = 1199) Integer> steps) {
        Map<String, Property> model = new HashMap<>();
        Layer layer = Layer.of(List.of());
        for (int step : steps) {
            String name = "group" + step % 7 + ".name" + step % 200;
            String key = "/" + name + "/" + step % 3;
            Property property = step % 5 == 0 ? null : new Property(name, step, key, null, 0);
            layer = layer.with(name, key, property);
            model.compute(key, (same, old) -> property);
            assertThat(Arrays.asList(layer.names()).contains(name))
                    .isEqualTo(
                            model.values().stream().anyMatch(kept -> kept.name().equals(name)));
        }

        Layer atOnce = Layer.of(model.values());
        assertThat(layer.names()).isEqualTo(atOnce.names());
        for (String name : atOnce.names()) {
            assertThat(layer.get(name)).isEqualTo(atOnce.get(name));
        }
    }

    @Test
    void aChangeOfValueKeepsTheNamesThatBootHasIndexed() {
        Layer before = Layer.of(List.of(new Property("a", "1", "/a", null, 0)));

        assertThat(before.with("a", "/a", new Property("a", "2", "/a", null, 0)).names())
                .isSameAs(before.names());
    }

    @net.jqwik.api.Property(tries = 2000, seed = "7")
    void foldingJoinsAllNamesThatBootTakesForEqualOrNested(
            @ForAll @Chars({'a', 'A', '0', '.', '-', '_'}) @StringLength(min = 1, max = 3) String one,
            @ForAll @Chars({'a', 'A', '0', '.', '-', '_'}) @StringLength(min = 1, max = 4) String other,
            @ForAll boolean indexed) {
        String read = "a." + one;
        String written = indexed ? "a[" + other + "]" : "a." + other;
        ConfigurationPropertyName readName = ConfigurationPropertyName.adapt(read, '.');
        ConfigurationPropertyName writtenName = ConfigurationPropertyName.adapt(written, '.');

        if (readName.equals(writtenName) || readName.isAncestorOf(writtenName)) {
            assertThat(Names.isCovered(written, Set.of(Names.fold(read)))).isTrue();
        }
    }
}
