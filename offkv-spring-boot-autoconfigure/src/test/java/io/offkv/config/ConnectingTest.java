package io.offkv.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.offkv.autoconfigure.OffkvConnectionDetails;
import io.offkv.kv.KvClient;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.MapPropertySource;

/** The connection may be described after the environment is ready. */
class ConnectingTest {

    private static final String OTHER_URL = "mem://" + UUID.randomUUID();

    @RegisterExtension
    final Shop shop = new Shop();

    private final KvClient other = KvClient.open(OTHER_URL);

    record Greeter(@Value("${greeting}") String greeting) {}

    static class Details {
        @Bean
        OffkvConnectionDetails details() {
            return () -> OTHER_URL;
        }
    }

    static class OwnClient {
        @Bean
        KvClient ownClient() {
            return KvClient.open(OTHER_URL);
        }
    }

    @BeforeEach
    void fill() {
        other.put(Shop.LAYER + "greeting", "other");
        shop.write("greeting=first", "only-first=1");
    }

    @AfterEach
    void close() {
        other.close();
    }

    @ParameterizedTest
    @ValueSource(classes = {Details.class, OwnClient.class})
    void aBeanThatDescribesTheConnectionWins(Class<?> beans) {
        shop.start(Greeter.class, beans);

        assertUsesTheOtherStore();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "nonsense", "mem://unused"})
    void aUrlThatComesLaterWins(String earlier) {
        shop.with("offkv.url=" + earlier)
                .start(shop.builder(Greeter.class)
                        .initializers(context -> context.getEnvironment()
                                .getPropertySources()
                                .addFirst(new MapPropertySource("later", Map.of("offkv.url", OTHER_URL)))));

        assertUsesTheOtherStore();
    }

    private void assertUsesTheOtherStore() {
        assertThat(shop.bean(Greeter.class).greeting()).isEqualTo("other");
        assertThat(shop.property("only-first")).isNull();
        other.put(Shop.LAYER + "live", "other");
        assertThat(shop.write("live=first").property("live")).isEqualTo("other");
        assertThat(shop.sync().needsRestart()).isEmpty();
    }

    @Test
    void aContextWithoutSpringApplicationHasItsConfigurationToo() {
        new ApplicationContextRunner()
                .withUserConfiguration(Shop.Base.class, Greeter.class)
                .withPropertyValues("offkv.url=" + shop.url, "spring.application.name=shop")
                .run(context ->
                        assertThat(context.getBean(Greeter.class).greeting()).isEqualTo("first"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"offkv.enabled=false", "offkv.config.enabled=no "})
    void itCanBeTurnedOff(String off) {
        shop.with(off).start();

        assertThat(shop.property("greeting")).isNull();
        assertThat(shop.context.getBeansOfType(OffkvConfig.class)).isEmpty();
    }

    @Test
    void aFailedStartLeavesNoThread() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();

        assertThatThrownBy(() -> shop.write("greeting").start(Greeter.class)).hasStackTraceContaining("greeting");

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> thread.getName().matches("offkv-(listener|config).*"))
                        .isSubsetOf(before));
    }

    @Test
    void lazyInitializationChangesNothing() {
        shop.with("spring.main.lazy-initialization=true")
                .start(ValuesTest.Fields.class)
                .write("pool/max-size=large");

        assertThat(shop.heldKeys()).containsExactly(Shop.LAYER + "pool/max-size");
        ValuesTest.Fields bean = shop.bean(ValuesTest.Fields.class);
        shop.write("pool/max-size=4");
        assertThat(bean.size).isEqualTo(4);
    }
}
