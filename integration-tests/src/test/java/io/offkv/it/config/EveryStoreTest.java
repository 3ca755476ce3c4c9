package io.offkv.it.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.config.ConfigStatus;
import io.offkv.config.OffkvConfig;
import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.TcpProxy;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.Txn;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;

class EveryStoreTest {

    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#all")
    void keysGoLiveWholeOrAreHeldBack(TestStore store) {
        String url = store.freshUrl();
        try (KvClient kv = KvClient.open(url)) {
            kv.put("/team/shared/greeting", "shared");
            kv.put("/config/shop/greeting", "own");
            try (ConfigurableApplicationContext app = Shop.start(url, "spring.config.import=offkv:/team/shared")) {
                Shop shop = app.getBean(Shop.class);
                OffkvConfig config = app.getBean(OffkvConfig.class);
                assertThat(shop.greeting).isEqualTo("own");

                kv.erase("/config/shop");
                shop.awaitGreeting("shared");

                for (int size = 11; size <= 30; size++) {
                    kv.commit(Txn.begin()
                            .put("/config/shop/pool/size", "" + size)
                            .put("/team/shared/pool/spare", "" + size));
                    Shop.Pool seen = shop.pool.get();
                    assertThat(seen.spare()).isEqualTo(seen.size());
                }
                config.sync();
                assertThat(shop.pool.get()).isEqualTo(new Shop.Pool(30, 30));

                kv.commit(Txn.begin().set("/config/shop/pool/size", "9").set("/team/shared/pool/spare", "9"));
                kv.put("/config/application/greeting", "independent");
                shop.awaitGreeting("independent");
                assertThat(shop.pool.get()).isEqualTo(new Shop.Pool(30, 30));
                assertThat(config.sync().heldBack())
                        .extracting(ConfigStatus.HeldBack::key)
                        .containsExactly("/config/shop/pool/size", "/team/shared/pool/spare");

                kv.set("/config/shop/pool/size", "12");
                ConfigStatus status = config.sync();
                assertThat(shop.pool.get()).isEqualTo(new Shop.Pool(12, 9));
                try (ConfigurableApplicationContext later =
                        Shop.start(url, "spring.config.import=offkv:/team/shared")) {
                    assertThat(later.getBean(OffkvConfig.class).status().version())
                            .isEqualTo(status.version());
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#real")
    void filesFromTheStoresOwnToolsAreLive(TestStore store) {
        Cluster cluster = store.shared();
        String prefix = TestStore.freshPrefix();
        cluster.nativePut(prefix + "/config/shop.yml", "greeting: grüß");
        try (ConfigurableApplicationContext app =
                Shop.start(cluster.url(prefix), "offkv.config.format=files", "spring.profiles.active=prod")) {
            Shop shop = app.getBean(Shop.class);
            assertThat(shop.greeting).isEqualTo("grüß");

            cluster.nativePut(prefix + "/config/shop-prod.properties", "greeting=prod");
            shop.awaitGreeting("prod");

            cluster.nativeErase(prefix + "/config");
            shop.awaitGreeting("none");
        }
    }

    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#real")
    void aRunningAppKeepsItsValuesThroughAnOutageAndCatchesUp(TestStore store) {
        Cluster cluster = store.shared();
        String prefix = TestStore.freshPrefix();
        cluster.nativePut(prefix + "/config/shop/greeting", "before");
        try (TcpProxy link = new TcpProxy(cluster.ports().get(0));
                ConfigurableApplicationContext app = Shop.start(cluster.url(List.of(link.port()), prefix))) {
            Shop shop = app.getBean(Shop.class);

            link.cut();
            Eventually.holds(() ->
                    assertThat(app.getBean(KvClient.class).status().connected()).isFalse());
            cluster.nativePut(prefix + "/config/shop/pool/size", "9");
            cluster.nativePut(prefix + "/config/shop/greeting", "after");
            assertThat(shop.greeter.greeting()).isEqualTo("before");

            link.heal();
            shop.awaitGreeting("after");
            assertThat(shop.pool.get().size()).isEqualTo(10);
        }
    }
}
