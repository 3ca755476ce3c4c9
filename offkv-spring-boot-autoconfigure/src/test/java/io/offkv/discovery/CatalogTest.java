package io.offkv.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.offkv.kv.Change;
import io.offkv.kv.Entry;
import io.offkv.kv.Snapshot;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.WatchEvent;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.client.ServiceInstance;

class CatalogTest {

    private static final String UP = Records.json(InstanceStatus.UP);
    private static final String RESTING = Records.json(InstanceStatus.OUT_OF_SERVICE);

    private final Map<String, Entry> store = new HashMap<>();
    private final AtomicInteger changes = new AtomicInteger();
    private Catalog catalog = new Catalog(Duration.ofHours(1), changes::incrementAndGet);
    private long version;

    @AfterEach
    void close() {
        catalog.close();
    }

    @Property(seed = "7", tries = 200)
    void listsExactlyTheGoodRecordsThatAreUp(@ForAll @Size(max = 60) List<@IntRange(max = 47) Integer> steps) {
        store.clear();
        catalog = new Catalog(Duration.ZERO, () -> {});
        List<String> values = Arrays.asList(UP, RESTING, "{\"address\":", null);
        for (int step : steps) {
            write("/services/s" + step % 3 + "/i" + step / 3 % 4, values.get(step / 12));
            List<String> listed = catalog.names().stream()
                    .flatMap(name -> catalog.instances(name).stream())
                    .map(instance -> ServiceKeys.instance(instance.getServiceId(), instance.getInstanceId()))
                    .toList();
            assertThat(listed)
                    .isEqualTo(store.values().stream()
                            .filter(entry -> entry.text().equals(UP))
                            .map(Entry::key)
                            .sorted()
                            .toList());
            assertThat(catalog.names())
                    .noneMatch(name -> catalog.instances(name).isEmpty());
        }
    }

    @Test
    void keysAtOtherDepthsAreNoInstances() {
        write("/services", UP);
        write("/services/shop", UP);
        write("/services/shop/a/below", UP);
        assertThat(catalog.names()).isEmpty();
        assertThat(changes).hasValue(0);
    }

    @Test
    void oneJoiningFiveThousandIsTheOnlyOneParsed() {
        deliver(IntStream.range(0, 5_000)
                .mapToObj(i -> change("/services/shop/i" + i, UP))
                .toList());
        Set<ServiceInstance> before = Collections.newSetFromMap(new IdentityHashMap<>());
        before.addAll(catalog.instances("shop"));
        join("new");
        assertThat(catalog.instances("shop"))
                .hasSize(5_001)
                .filteredOn(instance -> !before.contains(instance))
                .extracting(ServiceInstance::getInstanceId)
                .containsExactly("new");
    }

    @Test
    void afterAnOutageTheOldListStandsUntilHalfAreBack() {
        join("a", "b", "c", "d");
        outage();
        deliver(Stream.of("a", "b", "c", "d")
                .map(id -> change("/services/shop/" + id, null))
                .toList());
        assertThat(ids()).containsExactly("a", "b", "c", "d");
        assertThat(catalog.names()).containsExactly("shop");
        outage();
        join("a");
        assertThat(ids()).containsExactly("a", "b", "c", "d");
        join("b");
        assertThat(ids()).containsExactly("a", "b");
    }

    @Test
    void aRollingRestartRightAfterAnOutageIsSeenAtOnce() {
        join("a", "b");
        outage();
        write("/services/shop/a", null);
        assertThat(ids()).containsExactly("b");
        join("c");
        write("/services/shop/b", null);
        assertThat(ids()).containsExactly("c");
    }

    @Test
    void anInstanceThatCameBackIsNotHeldWhenItLeaves() {
        join("a");
        outage();
        write("/services/shop/a", null);
        join("a");
        write("/services/shop/a", null);
        assertThat(ids()).isEmpty();
    }

    @Test
    void anInstanceTakenOutOfServiceIsNeverHeld() {
        join("a");
        outage();
        write("/services/shop/a", RESTING);
        write("/services/shop/a", null);
        assertThat(ids()).isEmpty();
    }

    @Test
    void thoseThatDoNotReturnGoWhenTheGraceEnds() {
        catalog = new Catalog(Duration.ofMillis(20), changes::incrementAndGet);
        join("a");
        catalog.onError(new StoreUnavailableException("cut"));
        write("/services/shop/a", null);
        assertThat(ids()).containsExactly("a");
        catalog.onRecovered();
        await().until(() -> changes.get() == 2);
        assertThat(catalog.names()).isEmpty();
    }

    private void outage() {
        catalog.onError(new StoreUnavailableException("cut"));
        catalog.onRecovered();
    }

    private List<String> ids() {
        return catalog.instances("shop").stream()
                .map(ServiceInstance::getInstanceId)
                .toList();
    }

    private void join(String... ids) {
        Stream.of(ids).forEach(id -> write("/services/shop/" + id, UP));
    }

    private void write(String key, String value) {
        deliver(List.of(change(key, value)));
    }

    private void deliver(List<Change> batch) {
        catalog.onChange(new WatchEvent(Snapshot.of(version, store.values()), batch));
    }

    private Change change(String key, String value) {
        version++;
        Entry before = store.remove(key);
        if (value != null) {
            long created = before == null ? version : before.createdVersion();
            store.put(key, new Entry(key, value.getBytes(UTF_8), version, created, true));
        }
        return new Change(key, before, store.get(key));
    }
}
