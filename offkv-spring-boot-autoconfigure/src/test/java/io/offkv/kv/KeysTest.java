package io.offkv.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.zookeeper.common.PathUtils;

class KeysTest {

    @Provide
    Arbitrary<String> texts() {
        Arbitrary<Character> chars = Arbitraries.frequencyOf(
                net.jqwik.api.Tuple.of(5, Arbitraries.of('/', '/', '.', 'a', ' ', '0')),
                net.jqwik.api.Tuple.of(1, Arbitraries.chars().all()));
        return chars.list()
                .ofMaxSize(8)
                .map(list -> "/" + list.stream().map(String::valueOf).collect(Collectors.joining()));
    }

    @Provide
    Arbitrary<String> keys() {
        return Arbitraries.of("a", "a0", "a-", "b", "é")
                .list()
                .ofMaxSize(3)
                .map(segments -> "/" + String.join("/", segments));
    }

    @Property(seed = "1", tries = 20_000)
    void theGrammarIsZooKeepers(@ForAll("texts") String text) {
        if (zooKeeperTakes(text)) {
            assertThat(Keys.check(text)).isEqualTo(text);
        } else {
            assertThatThrownBy(() -> Keys.check(text))
                    .isInstanceOf(InvalidKeyException.class)
                    .message()
                    .doesNotContainPattern("\\p{Cntrl}");
        }
    }

    @Property(seed = "2")
    void withinMeansAnAncestorByParents(@ForAll("keys") String key, @ForAll("keys") String top) {
        List<String> ancestors = Stream.iterate(key, Keys::parent).limit(4).toList();

        assertThat(Keys.isWithin(key, top)).isEqualTo(ancestors.contains(top));
        assertThat(Keys.below(new TreeMap<>(Map.of(key, 1)), top).containsKey(key))
                .isEqualTo(ancestors.contains(top) && !key.equals(top));
    }

    private static boolean zooKeeperTakes(String path) {
        try {
            PathUtils.validatePath(path);
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }
}
