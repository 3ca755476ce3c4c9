package io.offkv.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.offkv.actuate.ClientMetrics;
import io.offkv.actuate.ConnectionHealthIndicator;
import io.offkv.kv.ClientClosedException;
import io.offkv.kv.KvClient;
import io.offkv.kv.NoEntryException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.MapPropertySource;

class OffkvAutoConfigurationTest {

    private final ApplicationContextRunner bare = new ApplicationContextRunner()
            .withConfiguration(
                    AutoConfigurations.of(OffkvAutoConfiguration.class, OffkvActuatorAutoConfiguration.class));
    private final ApplicationContextRunner runner = bare.withPropertyValues("offkv.url=mem://wiring");

    @Test
    void givesAClientThatClosesWithTheContext() {
        AtomicReference<KvClient> client = new AtomicReference<>();
        runner.withPropertyValues("offkv.session-ttl=7s").run(context -> {
            client.set(context.getBean(KvClient.class));
            assertThat(client.get().lease().ttl()).hasSeconds(7);
        });
        assertThatThrownBy(client.get()::ping).isInstanceOf(ClientClosedException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "FALSE", "off", "no"})
    void canBeSwitchedOff(String off) {
        bare.withPropertyValues("offkv.enabled=" + off)
                .run(context -> assertThat(context).doesNotHaveBean(KvClient.class));
    }

    @Test
    void aMistypedSwitchIsAnError() {
        runner.withPropertyValues("offkv.enabled=ture")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("offkv.enabled"));
    }

    @Test
    void backsOffForTheAppsOwnClient() {
        bare.withBean("own", KvClient.class, () -> KvClient.open("mem://own"))
                .run(context -> assertThat(context).getBeanNames(KvClient.class).containsExactly("own"));
    }

    @Test
    void connectionDetailsReplaceTheUrl() {
        runner.withBean(OffkvConnectionDetails.class, () -> () -> "mem://details")
                .run(context -> assertThat(
                                context.getBean(KvClient.class).status().url())
                        .isEqualTo("mem://details"));
    }

    @Test
    void theStoresOwnKeysCannotRedirectTheClient() {
        bare.withPropertyValues("offkv.url=${where:mem://local}")
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new MapPropertySource(
                                "offkv:/config/application",
                                Map.of("where", "mem://other", "offkv.url", "mem://other"))))
                .run(context -> assertThat(
                                context.getBean(KvClient.class).status().url())
                        .isEqualTo("mem://local"));
    }

    @Test
    void worksWithoutActuatorAndMicrometer() {
        runner.withClassLoader(new FilteredClassLoader(
                        "org.springframework.boot.health", "org.springframework.boot.actuate", "io.micrometer.core"))
                .run(context -> assertThat(context)
                        .hasSingleBean(KvClient.class)
                        .doesNotHaveBean("offkvHealthIndicator")
                        .doesNotHaveBean("offkvClientMetrics"));
    }

    @Test
    void healthFollowsTheConnection() {
        runner.run(context -> {
            ConnectionHealthIndicator indicator = context.getBean(ConnectionHealthIndicator.class);
            assertThat(indicator.health().getStatus()).isEqualTo(Status.UP);

            context.getBean(KvClient.class).close();
            assertThat(indicator.health().getStatus()).isEqualTo(Status.DOWN);
            assertThat(indicator.health().getDetails()).containsEntry("reason", "The offkv client is closed");
        });
    }

    @Test
    void metersCountCallsByOperationAndOutcome() {
        runner.run(context -> {
            SimpleMeterRegistry registry = new SimpleMeterRegistry();
            context.getBean(ClientMetrics.class).bindTo(registry);
            KvClient kv = context.getBean(KvClient.class);

            kv.set("/a", "x");
            kv.set("/b", "x");
            assertThatThrownBy(() -> kv.get("/missing")).isInstanceOf(NoEntryException.class);

            assertThat(registry.get("offkv.calls")
                            .tags("operation", "set", "outcome", "success")
                            .timer()
                            .count())
                    .isEqualTo(2);
            assertThat(registry.get("offkv.calls")
                            .tags("operation", "get", "outcome", "refused")
                            .timer()
                            .count())
                    .isOne();
            assertThat(registry.get("offkv.connected").gauge().value()).isOne();
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            OFFKV_TOKEN      | overridden                                | true
            STORE_PASSWORD   | hunter2                                   | true
            sun.java.command | app.jar --offkv.url=zk://me:a%2Fb@host    | true
            offkv.url        | consul://host?token=abc                   | true
            offkv.url        | postgresql://me@host:5432/db              | false
            greeting         | hello                                     | false
            """)
    void endpointsHideCredentialsWhereverTheyWereGiven(String key, String value, boolean hidden) {
        runner.withPropertyValues("offkv.password=hunter2")
                .run(context -> assertThat(context.getBean(SanitizingFunction.class)
                                .apply(new SanitizableData(null, key, value))
                                .getValue())
                        .isEqualTo(hidden ? SanitizableData.SANITIZED_VALUE : value));
    }
}
