package io.offkv.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Recorder;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresReadsTest extends DatabaseFixture {

    @Test
    void getsThatShareAQueryEachHaveTheirOwnAnswer() {
        KvClient kv = db.client();
        List<String> keys = List.of("/a", "/missing", "/a", "/b,\"c\" {d}", "/NULL");
        keys.stream().filter(key -> !key.equals("/missing")).forEach(key -> kv.set(key, "of " + key));

        List<CompletableFuture<Optional<Entry>>> finds = IntStream.range(0, 500)
                .mapToObj(i -> kv.async().find(keys.get(i % keys.size())))
                .toList();

        for (int i = 0; i < finds.size(); i++) {
            String key = keys.get(i % keys.size());
            assertThat(finds.get(i).join().map(Entry::text))
                    .isEqualTo(key.equals("/missing") ? Optional.empty() : Optional.of("of " + key));
        }
    }

    /** As siblings, and with none. */
    @ParameterizedTest
    @ValueSource(strings = {"/w/%d", "/w/%d/deep/down"})
    void eachOfManyWatchesHearsOnlyItsOwnKey(String pattern) {
        KvClient kv = db.client();
        List<Recorder> recorders = Stream.generate(Recorder::new).limit(200).toList();
        for (int i = 0; i < recorders.size(); i++) {
            kv.watch(pattern.formatted(i), recorders.get(i)).started().join();
        }

        kv.put("/w/unwatched", "x");
        IntStream.range(0, recorders.size()).forEach(i -> kv.put(pattern.formatted(i), "" + i));

        for (int i = 0; i < recorders.size(); i++) {
            recorders.get(i).awaitState(Map.of(pattern.formatted(i), "" + i));
            assertThat(recorders.get(i).events).hasSize(2);
        }
    }
}
