package io.offkv.store.consul;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class RangeTest {

    @Provide
    Arbitrary<List<Map<String, Long>>> histories() {
        Arbitrary<String> paths =
                Arbitraries.of("", "s", "shop", "shop/", "shop/a", "shop/a/b", "shop,p/a", "shop-x/a", "shopx", "t");
        return Arbitraries.maps(paths, Arbitraries.longs().between(1, 3))
                .ofMaxSize(8)
                .list()
                .ofMaxSize(8);
    }

    @Property(seed = "1", tries = 300)
    void deltasRebuildItsOwnKeysAndNameNothingUnchanged(@ForAll("histories") List<Map<String, Long>> history) {
        Range range = new Range("shop");
        range.tops.addAll(List.of("shop", "shop,p"));
        Map<String, Row> rebuilt = new HashMap<>();
        for (Map<String, Long> versions : history) {
            NavigableMap<String, Row> listing = new TreeMap<>();
            versions.forEach((path, version) -> listing.put(path, new Row(path, "", version, 1, false)));
            boolean matched = range.matches(listing);
            Delta delta = new Delta(new ArrayList<>(), new ArrayList<>());

            range.update(List.copyOf(listing.values()), delta);

            delta.erased().forEach(path -> assertThat(rebuilt.remove(path)).isNotNull());
            delta.written()
                    .forEach(row -> assertThat(rebuilt.put(row.path(), row)).isNotEqualTo(row));
            listing.keySet().removeIf(path -> !path.matches("shop(,p)?(/.*)?"));
            assertThat(rebuilt).isEqualTo(listing);
            assertThat(matched).isEqualTo(delta.isEmpty());
        }
    }
}
