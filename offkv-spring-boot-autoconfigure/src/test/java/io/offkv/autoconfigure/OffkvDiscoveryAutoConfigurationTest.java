package io.offkv.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.mock;

import io.offkv.actuate.RegistrationHealthIndicator;
import io.offkv.discovery.OffkvAutoRegistration;
import io.offkv.discovery.OffkvDiscoveryClient;
import io.offkv.discovery.OffkvRegistration;
import io.offkv.discovery.OffkvServiceRegistry;
import io.offkv.kv.KvClient;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import org.springframework.cloud.client.discovery.event.HeartbeatEvent;
import org.springframework.cloud.client.discovery.event.InstanceRegisteredEvent;
import org.springframework.cloud.client.serviceregistry.Registration;
import org.springframework.cloud.client.serviceregistry.ServiceRegistry;
import org.springframework.cloud.loadbalancer.config.LoadBalancerZoneConfig;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.support.GenericApplicationContext;

class OffkvDiscoveryAutoConfigurationTest {

    private final List<ApplicationEvent> events = new CopyOnWriteArrayList<>();
    private final ApplicationContextRunner portless = new ApplicationContextRunner()
            .withConfiguration(
                    AutoConfigurations.of(OffkvAutoConfiguration.class, OffkvDiscoveryAutoConfiguration.class))
            .withInitializer(context -> context.addApplicationListener(events::add))
            .withPropertyValues(
                    "offkv.url=mem://" + UUID.randomUUID(),
                    "spring.application.name=shop",
                    "offkv.discovery.host=127.0.0.1",
                    "offkv.discovery.shutdown-delay=0");
    private final ApplicationContextRunner app = portless.withPropertyValues("offkv.discovery.port=8081");

    @Test
    void followsReadiness() {
        app.run(context -> {
            assertThat(health(context).getStatus()).isEqualTo(Status.OUT_OF_SERVICE);
            assertThat(context.getBean(KvClient.class).exists("/services")).isFalse();

            becomeReady(context);
            assertThat(awaitListed(context).getUri()).hasToString("http://127.0.0.1:8081");
            await().until(() -> health(context).getStatus().equals(Status.UP));
            await().until(() -> events.stream().anyMatch(HeartbeatEvent.class::isInstance));

            AvailabilityChangeEvent.publish(context.getSourceApplicationContext(), ReadinessState.REFUSING_TRAFFIC);
            await().until(() -> instances(context).isEmpty());
            assertThat(health(context).getDetails()).containsEntry("reason", "the app does not accept traffic");

            becomeReady(context);
            awaitListed(context);
            assertThat(events)
                    .filteredOn(InstanceRegisteredEvent.class::isInstance)
                    .hasSize(1);
        });
    }

    @Test
    void ignoresLivenessAndTheReadinessOfChildContexts() {
        app.run(context -> {
            try (GenericApplicationContext child = new GenericApplicationContext(context)) {
                child.refresh();
                AvailabilityChangeEvent.publish(child, ReadinessState.ACCEPTING_TRAFFIC);
                assertThat(health(context).getStatus()).isEqualTo(Status.OUT_OF_SERVICE);
                becomeReady(context);
                awaitListed(context);
                AvailabilityChangeEvent.publish(child, ReadinessState.REFUSING_TRAFFIC);
                AvailabilityChangeEvent.publish(context.getSourceApplicationContext(), LivenessState.CORRECT);
            }
            await().until(() -> health(context).getStatus().equals(Status.UP));
        });
    }

    @Test
    void registersAgainWhenTheContextRestarts() {
        app.run(context -> {
            becomeReady(context);
            awaitListed(context);
            context.stop();
            await().until(() -> instances(context).isEmpty());
            context.start();
            awaitListed(context);
        });
    }

    @Test
    void advertisesWhatIsSet() {
        app.withPropertyValues(
                        "offkv.discovery.name=till",
                        "offkv.discovery.id=till 7",
                        "offkv.discovery.host=::1",
                        "offkv.discovery.secure=yes",
                        "offkv.discovery.zone=north",
                        "offkv.discovery.metadata.build.note=\"ünï\" \\ <b>")
                .run(context -> {
                    becomeReady(context);
                    ServiceInstance instance = awaitListed(context);
                    assertThat(instance.getServiceId()).isEqualTo("till");
                    assertThat(instance.getInstanceId()).isEqualTo("till 7");
                    assertThat(instance.getUri()).hasToString("https://[::1]:8081");
                    assertThat(instance.getMetadata())
                            .isEqualTo(
                                    Map.of("zone", "north", "build.note", "\"ünï\" \\ <b>", "instance_status", "UP"));
                    assertThat(context.getBean(LoadBalancerZoneConfig.class).getZone())
                            .isEqualTo("north");
                });
    }

    @ParameterizedTest
    @CsvSource({"127.0.0.2, 127.0.0.2", "0.0.0.0, 127.0.0.3", "::, 127.0.0.3", "'', 127.0.0.3"})
    void prefersTheAddressThatTheServerIsBoundTo(String bound, String advertised) {
        app.withPropertyValues(
                        "offkv.discovery.host=", "server.address=" + bound, "spring.cloud.client.ip-address=127.0.0.3")
                .run(context -> assertThat(context.getBean(Registration.class).getHost())
                        .isEqualTo(advertised));
    }

    @ParameterizedTest
    @CsvSource({"server.ssl.bundle=web, true", "server.ssl.enabled=false, false", "server.port=0, false"})
    void isSecureWhenTheServerIs(String property, boolean secure) {
        app.withPropertyValues(property)
                .run(context -> assertThat(context.getBean(Registration.class).isSecure())
                        .isEqualTo(secure));
    }

    @Test
    void anAppWithoutAPortDoesNotRegister() {
        portless.run(context -> {
            becomeReady(context);
            assertThat(context.getBean(KvClient.class).exists("/services")).isFalse();
            assertThat(health(context).getStatus()).isEqualTo(Status.UNKNOWN);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "port=0, offkv.discovery.port",
        "port=70000, offkv.discovery.port",
        "host=0.0.0.0, offkv.discovery.host",
        "shutdown-delay=-1s, shutdown-delay",
        "register=ture, offkv.discovery.register",
        "services=a/b, must not contain /"
    })
    void refusesToStartOnABadSetting(String setting, String cause) {
        app.withPropertyValues("offkv.discovery." + setting)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(cause));
    }

    @ParameterizedTest
    @CsvSource({
        "host=http://127.0.0.1, no scheme or port",
        "host=127.0.0.1:8081, no scheme or port",
        "name=shop/eu, service name \"shop/eu\"",
        "id=a/b, instance id \"a/b\"",
        "id=.., segment"
    })
    void refusesToRegisterWhatCallersCouldNotUse(String setting, String cause) {
        app.withPropertyValues("offkv.discovery." + setting).run(context -> {
            assertThatThrownBy(() -> becomeReady(context)).hasMessageContaining(cause);
            assertThat(context.getBean(KvClient.class).exists("/services")).isFalse();
        });
    }

    @ParameterizedTest
    @CsvSource({
        "offkv.discovery.enabled, false, false",
        "spring.cloud.discovery.enabled, false, false",
        "offkv.discovery.register, false, true",
        "spring.cloud.service-registry.auto-registration.enabled, false, true",
        "offkv.discovery.lookup, true, false"
    })
    void eachSwitchTurnsOffItsPart(String name, boolean registers, boolean looksUp) {
        app.withPropertyValues(name + "=false").run(context -> {
            assertThat(has(context, OffkvAutoRegistration.class)).isEqualTo(registers);
            assertThat(has(context, RegistrationHealthIndicator.class)).isEqualTo(registers);
            assertThat(has(context, DiscoveryClient.class)).isEqualTo(looksUp);
            assertThat(has(context, ReactiveDiscoveryClient.class)).isEqualTo(looksUp);
        });
    }

    @Test
    void backsOffForTheAppsOwnBeans() {
        app.withBean(DiscoveryClient.class, () -> mock(DiscoveryClient.class))
                .withBean(ServiceRegistry.class, () -> mock(ServiceRegistry.class))
                .run(context -> assertThat(context)
                        .doesNotHaveBean(OffkvDiscoveryClient.class)
                        .doesNotHaveBean(ReactiveDiscoveryClient.class)
                        .doesNotHaveBean(OffkvServiceRegistry.class)
                        .doesNotHaveBean(OffkvAutoRegistration.class));
        app.withBean(Registration.class, () -> new OffkvRegistration("own", "1", "127.0.0.1", () -> 9, false, Map.of()))
                .run(context -> {
                    becomeReady(context);
                    assertThat(awaitListed(context).getServiceId()).isEqualTo("own");
                });
    }

    @Test
    void needsNoWebServerActuatorReactorOrLoadBalancer() {
        app.withClassLoader(new FilteredClassLoader(
                        "reactor",
                        "org.springframework.boot.web.server",
                        "org.springframework.boot.health",
                        "org.springframework.cloud.loadbalancer"))
                .run(context -> {
                    becomeReady(context);
                    awaitListed(context);
                    assertThat(context).doesNotHaveBean(ReactiveDiscoveryClient.class);
                });
    }

    private static void becomeReady(AssertableApplicationContext context) {
        AvailabilityChangeEvent.publish(context.getSourceApplicationContext(), ReadinessState.ACCEPTING_TRAFFIC);
    }

    private static boolean has(ApplicationContext context, Class<?> type) {
        return context.getBeanNamesForType(type).length > 0;
    }

    private static ServiceInstance awaitListed(ApplicationContext context) {
        return await().until(() -> instances(context), found -> found.size() == 1)
                .get(0);
    }

    private static List<ServiceInstance> instances(ApplicationContext context) {
        return context.getBean(DiscoveryClient.class)
                .getInstances(context.getBean(Registration.class).getServiceId());
    }

    private static Health health(ApplicationContext context) {
        return context.getBean(RegistrationHealthIndicator.class).health();
    }
}
