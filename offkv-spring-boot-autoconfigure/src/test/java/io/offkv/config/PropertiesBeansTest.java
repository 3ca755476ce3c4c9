package io.offkv.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.annotation.PostConstruct;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.ConfigurationPropertiesBinding;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.annotation.Bean;
import org.springframework.core.convert.converter.Converter;

class PropertiesBeansTest {

    @RegisterExtension
    final Shop shop = new Shop();

    @ConfigurationProperties("pool")
    static class Pool {
        String name = "default";
        String owner;
        String shouted;
        Colour colour;
        List<String> hosts = new ArrayList<>(List.of("localhost"));
        final Map<String, String> tags = new HashMap<>();
        final Retry retry = new Retry();

        @PostConstruct
        void derive() {
            shouted = name.toUpperCase(Locale.ROOT);
        }

        void setName(String name) {
            this.name = name;
        }

        void setOwner(String owner) {
            this.owner = owner;
        }

        void setColour(Colour colour) {
            this.colour = colour;
        }

        List<String> getHosts() {
            return hosts;
        }

        Map<String, String> getTags() {
            return tags;
        }

        Retry getRetry() {
            return retry;
        }
    }

    static class Retry {
        int most = 3;

        void setMost(int most) {
            this.most = most;
        }
    }

    record Colour(int length) {}

    @ConfigurationPropertiesBinding
    static class Colours implements Converter<String, Colour> {
        @Override
        public Colour convert(String source) {
            return new Colour(source.length());
        }
    }

    static class InCode {
        @Bean
        Pool pool() {
            Pool pool = new Pool();
            pool.setOwner("from code");
            return pool;
        }
    }

    @Test
    void removalsBringBackWhatAFreshStartWouldBind() {
        shop.write(
                "pool/name=n",
                "pool/owner=o",
                "pool/hosts/0=a",
                "pool/hosts/1=b",
                "pool/tags/x=1",
                "pool/tags/y=2",
                "pool/retry/most=9");
        Pool pool = shop.start(InCode.class).bean(Pool.class);

        shop.write("pool/name", "pool/owner", "pool/hosts/1", "pool/tags/x", "pool/retry/most");

        assertThat(List.of(pool.name, pool.shouted, pool.owner, pool.hosts, pool.tags, pool.retry.most))
                .containsExactly("default", "DEFAULT", "from code", List.of("a"), Map.of("y", "2"), 3);
        try (var fresh = shop.builder(InCode.class).run()) {
            assertThat(pool).usingRecursiveComparison().isEqualTo(fresh.getBean(Pool.class));
        }
    }

    @Test
    void whatCodeSetsLaterSurvives() {
        Pool pool = shop.start(InCode.class).bean(Pool.class);
        pool.retry.setMost(5);
        pool.tags.put("own", "kept");

        shop.write("pool/name=n", "pool/tags/x=1");

        assertThat(List.of(pool.name, pool.owner, pool.retry.most, pool.tags))
                .containsExactly("n", "from code", 5, Map.of("own", "kept", "x", "1"));
    }

    @Test
    void theAppsConvertersAndPlaceholdersApply() {
        shop.write("pool/colour=${paint}", "paint=red")
                .start(Pool.class, Colours.class)
                .write("paint=green");

        assertThat(shop.bean(Pool.class).colour).isEqualTo(new Colour(5));
    }

    @Test
    void readersNeverSeeADefaultOrAHalfFilledList() {
        Pool pool = shop.write("pool/name=v", "pool/hosts=a,b", "pool/tags/x=v")
                .start(Pool.class)
                .bean(Pool.class);

        whileWriting(
                i -> shop.write("pool/name=v" + i, "pool/hosts=a" + i + ",b", "pool/tags/x=v" + i),
                () -> pool.name.startsWith("v")
                        && List.copyOf(pool.getHosts()).size() == 2
                        && pool.getTags().containsKey("x"));
    }

    static class Routes {
        final Map<String, Route> byName = new HashMap<>();
        final List<Route> ordered = new ArrayList<>();

        Map<String, Route> getByName() {
            return byName;
        }

        List<Route> getOrdered() {
            return ordered;
        }
    }

    static class Route {
        int maxTries;

        void setMaxTries(int maxTries) {
            this.maxTries = maxTries;
        }
    }

    static class MakesRoutes {
        @Bean
        @ConfigurationProperties("routes")
        Routes routes() {
            return new Routes();
        }
    }

    @Test
    void mapsAndListsOfObjectsFollowKeysInAnySpelling() {
        Routes routes = shop.with("spring.main.lazy-initialization=true")
                .start(MakesRoutes.class)
                .bean(Routes.class);
        shop.write(
                "routes/byName/EU/max_tries=1",
                "routes/by-name/us/maxTries=2",
                "routes/ordered/0/max-tries=3",
                "routes/ordered/1/max-tries=4");
        assertThat(routes.byName).containsOnlyKeys("EU", "us");
        assertThat(routes.ordered).extracting(route -> route.maxTries).containsExactly(3, 4);
        shop.write("routes/byName/EU/max_tries=5");
        assertThat(routes.byName.get("EU").maxTries).isEqualTo(5);
        shop.write("routes/by-name/us/maxTries").write("routes/ordered/1/max-tries");
        assertThat(shop.sync().heldBack()).isEmpty();
        assertThat(routes.byName).containsOnlyKeys("EU");
        assertThat(routes.ordered).extracting(route -> route.maxTries).containsExactly(3);
    }

    @ConfigurationProperties("range")
    record Range(
            @DefaultValue("0") int low, @DefaultValue("0") int high) {}

    static class UsesLive {
        final Live<Range> range;

        @Autowired
        Live<Pool> pool;

        UsesLive(Live<Range> range) {
            this.range = range;
        }
    }

    @Test
    void liveNeverShowsHalfATransactionAcrossLayers() {
        Live<Range> live = shop.start(UsesLive.class).bean(UsesLive.class).range;

        whileWriting(i -> shop.write("range/low=" + i, "/config/application/range/high=" + i), () -> {
            Range range = live.get();
            return range.low() == range.high();
        });
        assertThat(live.get()).isEqualTo(new Range(99, 99));
        assertThat(shop.sync().needsRestart()).isEmpty();
    }

    @Test
    void liveLeavesAnOldVersionAlone() {
        Live<Pool> live = shop.start(UsesLive.class).bean(UsesLive.class).pool;
        Pool old = live.get();

        shop.write("pool/name=new");

        assertThat(List.of(old.name, live.get().name)).containsExactly("default", "new");
    }

    @Test
    void theLastWriteOfABurstWins() {
        Live<Range> live = shop.start(UsesLive.class).bean(UsesLive.class).range;

        IntStream.rangeClosed(1, 2000).forEach(i -> shop.store.put(Shop.LAYER + "range/low", Integer.toString(i)));
        shop.sync();

        assertThat(live.get().low()).isEqualTo(2000);
    }

    record Misuse(Live<String> text) {}

    @Test
    void liveOfAnotherTypeSaysWhatItNeeds() {
        assertThatThrownBy(() -> shop.start(Misuse.class))
                .hasStackTraceContaining("annotated with @ConfigurationProperties");
    }

    private static void whileWriting(java.util.function.IntConsumer write, BooleanSupplier invariant) {
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Boolean> held = CompletableFuture.supplyAsync(() -> {
            boolean holds = true;
            while (holds && !done.get()) {
                holds = invariant.getAsBoolean();
            }
            return holds;
        });
        try {
            IntStream.range(0, 100).forEach(write);
        } finally {
            done.set(true);
        }
        assertThat(held.join()).isTrue();
    }
}
