package io.offkv.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.offkv.config.ConfigStatus;
import io.offkv.config.OffkvConfig;
import io.offkv.coordination.FencedLock;
import io.offkv.coordination.HeldLock;
import io.offkv.coordination.Locks;
import io.offkv.kv.KvClient;
import io.offkv.kv.Txn;
import io.offkv.leader.ElectionStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

class OffkvEndpointTest {

    private final String url = "mem://" + UUID.randomUUID();
    private final KvClient kv = KvClient.open(url);
    private final List<ConfigurableApplicationContext> apps = new ArrayList<>();

    @EnableAutoConfiguration
    static class Lenient {

        @Bean
        SanitizingFunction credentials() {
            return SanitizingFunction.sanitizeValue().ifLikelyCredential();
        }
    }

    static class Strict extends Lenient {

        @Value("${size:1}")
        int size;

        @Value("${pin.secret:1}")
        int pin;
    }

    @AfterEach
    void close() {
        apps.forEach(ConfigurableApplicationContext::close);
        kv.close();
    }

    private ConfigurableApplicationContext start(Class<?> app, String... more) {
        Stream<String> common = Stream.of(
                "offkv.url=" + url, "spring.application.name=shop", "management.endpoints.web.exposure.include=offkv");
        apps.add(SpringApplication.run(
                app, Stream.concat(common, Stream.of(more)).map("--"::concat).toArray(String[]::new)));
        return apps.get(apps.size() - 1);
    }

    private static OffkvDescriptor describe(ConfigurableApplicationContext app) {
        return app.getBean(OffkvEndpoint.class).offkv(SecurityContext.NONE);
    }

    private static void eventually(org.awaitility.core.ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(60)).untilAsserted(assertion);
    }

    @Test
    void showsWhichInstanceRunsWhichVersionAndWhichRejectedIt() {
        ConfigurableApplicationContext strict = start(Strict.class, "offkv.leader.id=strict");
        ConfigurableApplicationContext lenient = start(Lenient.class, "offkv.leader.id=lenient");

        kv.put("/config/shop/size", "large");
        String kept = strict.getBean(OffkvConfig.class).sync().version();
        String taken = lenient.getBean(OffkvConfig.class).sync().version();
        kv.put("/fleet/shop/by-hand", "not JSON [");

        assertThat(taken).isNotEqualTo(kept);
        eventually(() -> assertThat(describe(lenient).fleet().instances())
                .map(member -> List.of(
                        member.id(),
                        member.version(),
                        member.heldBack().stream()
                                .map(ConfigStatus.HeldBack::key)
                                .toList()))
                .containsExactly(
                        List.of("lenient", taken, List.of()), List.of("strict", kept, List.of("/config/shop/size"))));
        assertThat(describe(strict).config().heldBack())
                .singleElement()
                .extracting(OffkvDescriptor.HeldBack::value)
                .isEqualTo(SanitizableData.SANITIZED_VALUE);
        assertThat(describe(strict).toString()).doesNotContain("large");

        kv.erase("/fleet");
        strict.close();
        eventually(() -> assertThat(describe(lenient).fleet().instances())
                .map(FleetMember::id)
                .containsExactly("lenient"));
    }

    @Test
    void showsValuesWhenAskedToButNotThoseThatASanitizerHides() {
        ConfigurableApplicationContext app = start(Strict.class, "management.endpoint.offkv.show-values=always");

        kv.commit(Txn.begin().put("/config/shop/size", "large").put("/config/shop/pin/secret", "12x4"));
        app.getBean(OffkvConfig.class).sync();

        assertThat(describe(app).config().heldBack())
                .map(OffkvDescriptor.HeldBack::value)
                .contains("large", SanitizableData.SANITIZED_VALUE)
                .doesNotContain("12x4");
    }

    @Test
    void showsTheConnectionLayersElectionsAndLocks() {
        ConfigurableApplicationContext app = start(Lenient.class, "offkv.leader.id=only");
        FencedLock lock = app.getBean(Locks.class).get("order-7");
        lock.lock();
        try {
            OffkvDescriptor now = describe(app);
            assertThat(now.locks()).map(HeldLock::name).containsExactly("order-7");
            assertThat(now.connection().url()).isEqualTo(url);
            assertThat(now.connection().lease().remaining()).isPositive();
            assertThat(now.config().layers())
                    .map(ConfigStatus.LayerVersion::name)
                    .contains("/config/shop", "/config/application");
        } finally {
            lock.unlock();
        }
        eventually(() -> assertThat(describe(app).elections())
                .map(ElectionStatus::leader)
                .containsExactly("only"));
    }

    @Test
    void leavesOutFeaturesThatAreOff() {
        OffkvDescriptor now = describe(start(
                Lenient.class,
                "offkv.config.enabled=false",
                "offkv.leader.enabled=false",
                "offkv.locks.enabled=false"));

        assertThat(now).isEqualTo(new OffkvDescriptor(now.connection(), null, null, null, null));
    }
}
