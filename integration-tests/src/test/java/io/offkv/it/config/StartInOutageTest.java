package io.offkv.it.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.config.ConfigStatus.Source;
import io.offkv.config.OffkvConfig;
import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.TcpProxy;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.StoreUnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** What is decided here lies above the stores, so one of them will do. */
class StartInOutageTest {

    private static final String IMPATIENT = "offkv.timeout=500ms";

    private final Cluster cluster = TestStore.ZOOKEEPER.shared();
    private final String prefix = TestStore.freshPrefix();
    private final TcpProxy link = new TcpProxy(cluster.ports().get(0));
    private final String url = cluster.url(List.of(link.port()), prefix);

    @TempDir
    Path folder;

    @BeforeEach
    void fill() {
        cluster.nativePut(prefix + "/config/shop/greeting", "stored");
    }

    @AfterEach
    void close() {
        link.close();
    }

    @Test
    void itIsFatalByDefault() {
        link.cut();

        assertThatThrownBy(() -> Shop.start(url, IMPATIENT)).isInstanceOf(StoreUnavailableException.class);
    }

    @Test
    void anOptionalStoreIsCaughtUpWithLater() {
        link.cut();
        try (ConfigurableApplicationContext app = Shop.start(url, IMPATIENT, "offkv.config.optional=true")) {
            assertThat(app.getBean(Shop.class).greeting).isEqualTo("none");
            assertThat(source(app)).isEqualTo(Source.NONE);

            link.heal();

            app.getBean(Shop.class).awaitGreeting("stored");
            Eventually.holds(() -> assertThat(source(app)).isEqualTo(Source.STORE));
        }
    }

    @Test
    void theCacheHoldsTheLastGoodValuesForItsOwnerOnly() throws IOException {
        String cache = "offkv.config.cache-dir=" + folder.resolve("cache");
        String version;
        try (ConfigurableApplicationContext app = Shop.start(url, cache)) {
            for (String size : List.of("20", "9")) {
                cluster.nativePut(prefix + "/config/shop/pool/size", size);
                app.getBean(OffkvConfig.class).sync();
            }
            version = app.getBean(OffkvConfig.class).status().version();
        }
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(onlyFile(folder.resolve("cache")))))
                .isEqualTo("rw-------");

        link.cut();
        cluster.nativeErase(prefix + "/config/shop");
        try (ConfigurableApplicationContext app = Shop.start(url, IMPATIENT, cache)) {
            Shop shop = app.getBean(Shop.class);
            assertThat(List.of(shop.greeting, shop.pool.get().size(), source(app)))
                    .containsExactly("stored", 20, Source.CACHE);
            assertThat(app.getBean(OffkvConfig.class).status().version()).isEqualTo(version);

            link.heal();

            shop.awaitGreeting("none");
        }
    }

    @Test
    void aDamagedCacheOrAnotherAppsIsNotUsed() throws IOException {
        String cache = "offkv.config.cache-dir=" + folder;
        Shop.start(url, cache).close();
        link.cut();

        assertThatThrownBy(() -> Shop.start(url, IMPATIENT, cache, "spring.profiles.active=other"))
                .hasMessageContaining("no cached configuration");

        byte[] bytes = Files.readAllBytes(onlyFile(folder));
        bytes[bytes.length - 10] ^= 1;
        Files.write(onlyFile(folder), bytes);
        assertThatThrownBy(() -> Shop.start(url, IMPATIENT, cache)).hasMessageContaining("checksum");
    }

    @Test
    void aRefusalIsNotTakenForAnOutageOrForEmptyConfiguration() {
        String guarded = cluster.url(TestStore.freshPrefix());
        try (KvClient owner =
                KvClient.open(KvSettings.of(guarded).withUsername("app").withPassword("right"))) {
            owner.put("/config/shop/greeting", "secret");
        }

        assertThatThrownBy(() ->
                        Shop.start(guarded, "offkv.username=app", "offkv.password=wrong", "offkv.config.optional=true"))
                .isInstanceOf(PermissionDeniedException.class);
    }

    private static Source source(ConfigurableApplicationContext app) {
        return app.getBean(OffkvConfig.class).status().source();
    }

    private static Path onlyFile(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            List<Path> all = files.toList();
            assertThat(all).hasSize(1);
            return all.get(0);
        }
    }
}
