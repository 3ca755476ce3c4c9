package io.offkv.it.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import feign.Contract;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Ports;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.Entry;
import io.offkv.kv.EntryExistsException;
import io.offkv.kv.KvClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import org.springframework.cloud.client.loadbalancer.LoadBalancerClient;
import org.springframework.cloud.loadbalancer.support.LoadBalancerClientFactory;
import org.springframework.cloud.openfeign.FeignClientFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.http.MediaType;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.RestClient;
import reactor.core.scheduler.Schedulers;

/** Whole apps, with all of Boot's and Spring Cloud's wiring. */
class WebAppTest {

    private final String url = TestStore.MEMORY.freshUrl();
    private final RestClient http = RestClient.builder()
            .requestFactory(new JdkClientHttpRequestFactory())
            .defaultStatusHandler(status -> true, (request, response) -> {})
            .build();

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void registersTheMainServerAndObeysTheActuator(WebApplicationType type) {
        try (KvClient store = KvClient.open(url);
                ConfigurableApplicationContext app = Apps.start(
                        Whole.class,
                        type,
                        url,
                        "shop",
                        "--management.server.port=" + Ports.free(),
                        "--management.server.address=127.0.0.1",
                        // Tomcat and Netty are both on this class path, and each offers a reactive management server.
                        "--spring.main.allow-bean-definition-overriding=" + (type == WebApplicationType.REACTIVE),
                        "--management.endpoints.web.exposure.include=health,serviceregistry",
                        "--management.endpoint.health.show-details=always",
                        "--offkv.discovery.id=a",
                        "--offkv.discovery.shutdown-delay=0")) {
            String actuator =
                    "http://127.0.0.1:" + app.getEnvironment().getProperty("local.management.port") + "/actuator";
            DiscoveryClient discovery = app.getBean(DiscoveryClient.class);
            Eventually.holds(() -> assertThat(discovery.getInstances("shop"))
                    .extracting(instance -> instance.getUri().toString())
                    .containsExactly("http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port")));
            assertThat(app.getBean(ReactiveDiscoveryClient.class)
                            .getInstances("shop")
                            .subscribeOn(Schedulers.parallel())
                            .map(ServiceInstance::getInstanceId)
                            .blockFirst())
                    .isEqualTo("a");
            assertThat(get(actuator + "/health/offkvRegistration")).contains("\"status\":\"UP\"");

            setStatus(actuator, "OUT_OF_SERVICE");
            assertThat(get(actuator + "/serviceregistry")).contains("OUT_OF_SERVICE");
            Eventually.holds(() -> assertThat(discovery.getInstances("shop")).isEmpty());
            assertThat(postStatus(actuator, "UPP")).isEqualTo(400);
            setStatus(actuator, "UP");
            Eventually.holds(() -> assertThat(discovery.getInstances("shop")).hasSize(1));

            // No key can be made under a leased one.
            Eventually.holds(() -> assertThat(displaceService(store)).isTrue());
            Eventually.holds(() -> assertThat(get(actuator + "/health/offkvRegistration"))
                    .contains("\"status\":\"DOWN\"", "the key was erased", "parent is leased"));
            assertThat(get(actuator + "/health/liveness")).contains("\"status\":\"UP\"");
            assertThat(get(actuator + "/health/readiness")).contains("\"status\":\"UP\"");
        }
    }

    @Test
    void withManyChildContextsItDeregistersOnceAndThenStopsTheServer() {
        List<String> seen = new CopyOnWriteArrayList<>();
        try (KvClient store = KvClient.open(url);
                ConfigurableApplicationContext app =
                        Apps.start(Probed.class, WebApplicationType.SERVLET, url, "shop")) {
            String key = "/services/shop/" + Shop.idOf(app);
            Entry registered = store.get(key);
            FeignClientFactory feign = app.getBean(FeignClientFactory.class);
            for (int i = 0; i < 25; i++) {
                assertThat(feign.getInstance("service" + i, Contract.class)).isNotNull();
            }
            Eventually.holds(
                    () -> assertThat(app.getBean(LoadBalancerClient.class).choose("shop"))
                            .isNotNull());
            app.getBean(LoadBalancerClientFactory.class).destroy();
            assertThat(store.get(key))
                    .as("a child context that closes deregisters nothing")
                    .isEqualTo(registered);

            String page = "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port") + "/actuator";
            long began = System.nanoTime();
            app.getBean(BeforeTheServerDrains.class).action = () -> {
                seen.add("key there: " + store.exists(key));
                seen.add("waited: "
                        + (System.nanoTime() - began >= Duration.ofSeconds(1).toNanos()));
                seen.add("serving: " + get(page).contains("_links"));
            };
            SpringApplication.exit(app);

            assertThat(seen).containsExactly("key there: false", "waited: true", "serving: true");
            assertThat(store.exists(key)).isFalse();
            assertThat(Duration.ofNanos(System.nanoTime() - began))
                    .as("one wait, not one for each child")
                    .isLessThan(Duration.ofSeconds(25));
        }
    }

    @Test
    void loadBalancerPrefersTheCallersZoneAndFollowsChanges() {
        try (KvClient store = KvClient.open(url);
                ConfigurableApplicationContext caller = Caller.start(
                        url,
                        "--offkv.discovery.zone=north",
                        "--spring.cloud.loadbalancer.configurations=zone-preference")) {
            String record =
                    "{\"address\": \"127.0.0.1\", \"port\": 1, \"payload\": {\"metadata\": {\"zone\": \"%s\"}}}";
            LoadBalancerClient balancer = caller.getBean(LoadBalancerClient.class);
            DiscoveryClient discovery = caller.getBean(DiscoveryClient.class);
            store.put("/services/shop/far", record.formatted("south"));
            store.put("/services/shop/near", record.formatted("north"));
            Eventually.holds(() -> assertThat(discovery.getInstances("shop")).hasSize(2));
            assertThat(Stream.generate(() -> balancer.choose("shop").getInstanceId())
                            .limit(4))
                    .containsOnly("near");

            store.erase("/services/shop/near");
            Eventually.holds(() -> assertThat(discovery.getInstances("shop")).hasSize(1));
            assertThat(balancer.choose("shop").getInstanceId()).isEqualTo("far");
        }
    }

    private static boolean displaceService(KvClient store) {
        store.erase("/services/shop");
        try {
            return store.createLeased("/services/shop", "") > 0;
        } catch (EntryExistsException registeredFirst) {
            return false;
        }
    }

    private String get(String uri) {
        return http.get().uri(uri).retrieve().body(String.class);
    }

    private void setStatus(String actuator, String status) {
        assertThat(postStatus(actuator, status)).isBetween(200, 299);
    }

    private int postStatus(String actuator, String status) {
        return http.post()
                .uri(actuator + "/serviceregistry")
                .contentType(MediaType.APPLICATION_JSON)
                .body(Map.of("status", status))
                .retrieve()
                .toBodilessEntity()
                .getStatusCode()
                .value();
    }

    @EnableAutoConfiguration
    static class Whole {}

    @EnableAutoConfiguration
    static class Probed {

        @Bean
        BeforeTheServerDrains probe() {
            return new BeforeTheServerDrains();
        }
    }

    static final class BeforeTheServerDrains implements SmartLifecycle {

        volatile Runnable action = () -> {};
        private volatile boolean running;

        @Override
        public void start() {
            running = true;
        }

        @Override
        public void stop() {
            running = false;
            action.run();
        }

        @Override
        public boolean isRunning() {
            return running;
        }

        @Override
        public int getPhase() {
            return WebServerApplicationContext.GRACEFUL_SHUTDOWN_PHASE + 1;
        }
    }
}
