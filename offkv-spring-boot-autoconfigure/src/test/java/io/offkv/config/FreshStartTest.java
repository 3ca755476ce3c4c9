package io.offkv.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.kv.Keys;
import io.offkv.kv.KvClient;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;

/** After any sequence of changes, every live value equals a fresh start's. */
class FreshStartTest {

    private static final List<String> LAYERS = List.of("/config/shop,default", "/config/shop", "/config/application");

    /** Several spellings of a few names, so that they collide. */
    private static final List<String> PATHS = List.of(
            "app/max-size",
            "app.max-size",
            "app/name",
            "app/hosts",
            "app/hosts/0",
            "app/hosts[0]",
            "app/tags/a",
            "app/tags/b",
            "app/tags[c.d]",
            "app/retry/most",
            "app/retry",
            "app/shards/x/most",
            "app/shards/y/most",
            "other",
            "app");

    private static final List<String> LINES = List.of(
            "app.max-size: %s",
            "app.name: n%s",
            "app.hosts: [a, h%s]",
            "app.hosts: [%s]",
            "app.tags: {a: %s}",
            "app.tags.b: t%s",
            "app.retry.most: %s",
            "app.shards.x.most: %s",
            "other: %s",
            "app.name: ${other:none}");

    @ConfigurationProperties("app")
    static class Mutable {
        int maxSize = 1;
        String name = "default";
        List<String> hosts = List.of("localhost");
        final Map<String, String> tags = new HashMap<>(Map.of("built", "in"));
        final Map<String, Retry> shards = new HashMap<>();
        final Retry retry = new Retry();

        void setMaxSize(int maxSize) {
            this.maxSize = maxSize;
        }

        void setName(String name) {
            this.name = name;
        }

        void setHosts(List<String> hosts) {
            this.hosts = hosts;
        }

        Map<String, String> getTags() {
            return tags;
        }

        Map<String, Retry> getShards() {
            return shards;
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

    @ConfigurationProperties("app")
    record Immutable(Integer maxSize, String name, List<String> hosts, Map<String, String> tags) {}

    @EnableConfigurationProperties(Mutable.class)
    static class Singleton {
        final Live<Immutable> live;

        @Value("${app.max-size:0}")
        int size;

        @Value("${app.name:${other:none}}")
        String name;

        Singleton(Live<Immutable> live) {
            this.live = live;
        }
    }

    @RefreshScope
    static class Direct {
        private final String seen;

        Direct(@Value("${app.tags.a:none}") String tag, Environment environment) {
            seen = tag + environment.getProperty("app.hosts[0]") + environment.getProperty("other");
        }

        public String seen() {
            return seen;
        }
    }

    @RefreshScope
    static class Indirect {
        private final String seen;

        Indirect(Mutable properties) {
            seen = properties.name + properties.retry.most;
        }

        public String seen() {
            return seen;
        }
    }

    private static final Class<?>[] BEANS = {Singleton.class, Direct.class, Indirect.class};

    @Provide
    Arbitrary<List<List<String>>> keyWrites() {
        Arbitrary<String> value = Arbitraries.of("=1", "=2", "=3", "=${other:4}", "", "");
        Arbitrary<String> step = Arbitraries.of(LAYERS)
                .flatMap(layer -> Arbitraries.of(PATHS)
                        .flatMap(path -> value.map(written -> {
                            boolean erasedOnly = path.equals("app") || path.equals("app/retry");
                            return layer + "/" + path
                                    + (erasedOnly
                                            ? ""
                                            : path.equals("other") ? written.replace("other", "none") : written);
                        })));
        return step.list().ofMinSize(1).ofMaxSize(3).list().ofSize(30);
    }

    @net.jqwik.api.Property(tries = 6, seed = "5", shrinking = ShrinkingMode.OFF)
    void withKeys(@ForAll("keyWrites") List<List<String>> transactions) {
        check("key-value", transactions);
    }

    @Provide
    Arbitrary<List<List<String>>> documentWrites() {
        Arbitrary<String> line = Arbitraries.of(LINES)
                .flatMap(text -> Arbitraries.integers().between(1, 3).map(n -> text.replace("%s", n.toString())));
        Arbitrary<String> text =
                line.list().ofMaxSize(5).map(lines -> lines.isEmpty() ? "" : "=" + String.join("\n---\n", lines));
        return Arbitraries.of(LAYERS)
                .flatMap(layer -> text.map(written -> layer + "/data" + written))
                .list()
                .ofMinSize(1)
                .ofMaxSize(2)
                .list()
                .ofSize(20);
    }

    @net.jqwik.api.Property(tries = 3, seed = "5", shrinking = ShrinkingMode.OFF)
    void withDocuments(@ForAll("documentWrites") List<List<String>> transactions) {
        check("yaml", transactions);
    }

    private static void check(String format, List<List<String>> transactions) {
        try (Shop shop = new Shop().with("offkv.config.format=" + format).start(BEANS)) {
            for (int i = 1; i <= transactions.size(); i++) {
                shop.write(possible(transactions.get(i - 1), shop.store));
                assertThat(shop.sync().heldBack()).isEmpty();
                if (i % 10 == 0) {
                    try (var fresh = shop.builder(BEANS).run()) {
                        assertThat(state(shop.context))
                                .usingRecursiveComparison()
                                .isEqualTo(state(fresh));
                    }
                }
            }
        }
    }

    /** Without the erasures of missing keys, and the steps that overlap an earlier one. */
    private static String[] possible(List<String> steps, KvClient store) {
        Map<String, String> byKey = new LinkedHashMap<>(Map.of("/unrelated", "/unrelated=1"));
        for (String step : steps) {
            String key = step.split("=", 2)[0];
            if ((step.contains("=") || store.exists(key))
                    && byKey.keySet().stream()
                            .noneMatch(other -> Keys.isWithin(key, other) || Keys.isWithin(other, key))) {
                byKey.put(key, step);
            }
        }
        return byKey.values().toArray(String[]::new);
    }

    private static Map<String, Object> state(ApplicationContext app) {
        Singleton singleton = app.getBean(Singleton.class);
        return Map.of(
                "mutable", app.getBean(Mutable.class),
                "live", singleton.live.get(),
                "values", List.of(singleton.size, singleton.name),
                "scoped",
                        List.of(
                                app.getBean(Direct.class).seen(),
                                app.getBean(Indirect.class).seen()),
                "Boot's own binder", Binder.get(app.getEnvironment()).bindOrCreate("app", Immutable.class),
                "version", app.getBean(OffkvConfig.class).status().version());
    }
}
