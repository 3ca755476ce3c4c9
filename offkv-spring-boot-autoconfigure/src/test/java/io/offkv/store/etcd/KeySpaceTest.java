package io.offkv.store.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.offkv.kv.Keys;
import io.offkv.kv.spi.Prefix;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class KeySpaceTest {

    /** Names that sort right around the slash, and that start with one another. */
    @Provide
    Arbitrary<String> keys() {
        return Arbitraries.of("a", "a.", "a0", "a b", "a,b", "0", "é")
                .list()
                .ofMinSize(1)
                .ofMaxSize(3)
                .map(names -> "/" + String.join("/", names));
    }

    @Provide
    Arbitrary<String> tops() {
        return Arbitraries.oneOf(keys(), Arbitraries.just(Keys.ROOT));
    }

    @Provide
    Arbitrary<KeySpace> spaces() {
        return Combinators.combine(Arbitraries.of("", "/p", "/p/é").map(Prefix::new), Arbitraries.of(Layout.class))
                .as(KeySpace::new);
    }

    @Property(seed = "1")
    void aStoredKeyReadsBackAsItself(@ForAll("spaces") KeySpace space, @ForAll("keys") String key) {
        assertThat(space.keyOf(space.stored(key))).isEqualTo(key);
    }

    @Property(seed = "2", tries = 3000)
    void theRangesHoldExactlyTheSubtreeAndTheCoverHoldsThem(
            @ForAll("spaces") KeySpace space, @ForAll("tops") String top, @ForAll("keys") String key) {
        List<Range> ranges = space.subtrees(List.of(top));
        ByteString stored = space.stored(key);
        boolean within = Keys.isWithin(key, top);

        assertThat(ranges.stream().anyMatch(range -> range.contains(stored))).isEqualTo(within);
        assertThat(Range.covering(ranges).contains(stored) || !within).isTrue();
    }

    @Property(seed = "3", tries = 3000)
    void liboffkvsListingHoldsOnlyDirectChildren(@ForAll("tops") String top, @ForAll("keys") String key) {
        KeySpace space = new KeySpace(new Prefix("/p"), Layout.LIBOFFKV);

        assertThat(space.listing(top).contains(space.stored(key)))
                .isEqualTo(Keys.parent(key).equals(top));
    }
}
