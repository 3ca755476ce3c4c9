package io.offkv.it.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.actuate.OffkvEndpoint;
import io.offkv.coordination.FencedLock;
import io.offkv.coordination.Locks;
import io.offkv.it.kit.Certificates;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Ports;
import io.offkv.kv.KvClient;
import io.offkv.kv.Lease;
import io.offkv.leader.LeaderOnly;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.actuate.context.properties.ConfigurationPropertiesReportEndpoint;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.env.EnvironmentEndpoint;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.contributor.Status;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import tools.jackson.databind.json.JsonMapper;

/** An app named "shop" that uses every feature, for the tests of each store's TLS and rights. */
public final class WholeApp {

    private final Map<String, Object> variables = new HashMap<>();
    private final List<String> secrets = new ArrayList<>();

    @EnableAutoConfiguration
    @EnableScheduling
    static class Shop {

        private final AtomicInteger runs = new AtomicInteger();

        @Value("${greeting:none}")
        private volatile String greeting;

        @LeaderOnly
        @Scheduled(cron = "* * * * * *")
        public void job() {
            runs.incrementAndGet();
        }

        public int runs() {
            return runs.get();
        }

        public String greeting() {
            return greeting;
        }
    }

    /** All settings are given as environment variables. */
    public WholeApp(String url) {
        variables.put("OFFKV_URL", url);
    }

    public WholeApp withSecret(String variable, String secret) {
        variables.put(variable, secret);
        secrets.add(secret);
        return this;
    }

    public WholeApp withUser(String name, String password) {
        variables.put("OFFKV_USERNAME", name);
        return withSecret("OFFKV_PASSWORD", password);
    }

    /** Through a Boot SSL bundle. */
    public WholeApp withTls(Certificates authority, Certificates.Identity client) {
        variables.put("OFFKV_SSL_BUNDLE", "store");
        variables.put("SPRING_SSL_BUNDLE_PEM_STORE_TRUSTSTORE_CERTIFICATE", "file:" + authority.authority());
        variables.put("SPRING_SSL_BUNDLE_PEM_STORE_KEYSTORE_CERTIFICATE", "file:" + client.certificate());
        variables.put("SPRING_SSL_BUNDLE_PEM_STORE_KEYSTORE_PRIVATEKEY", "file:" + client.key());
        return this;
    }

    /** One at a time, as each start sets up the JVM's logging anew. */
    public ConfigurableApplicationContext start() {
        StandardEnvironment environment = new StandardEnvironment();
        String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
        environment.getPropertySources().replace(name, new SystemEnvironmentPropertySource(name, variables));
        synchronized (WholeApp.class) {
            return new SpringApplicationBuilder(Shop.class)
                    .web(WebApplicationType.NONE)
                    .environment(environment)
                    .registerShutdownHook(false)
                    .properties(
                            "spring.application.name=shop",
                            "offkv.timeout=60s",
                            "offkv.discovery.host=" + Ports.LOOPBACK,
                            "offkv.discovery.port=" + Ports.free(),
                            "offkv.discovery.shutdown-delay=0",
                            "management.endpoints.web.exposure.include=offkv,env,configprops,health",
                            "management.endpoint.env.show-values=always",
                            "management.endpoint.configprops.show-values=always")
                    .run();
        }
    }

    /** {@code writeGreeting} sets {@code /config/shop/greeting}, with rights of its own. */
    public void assertEveryFeatureWorks(Consumer<String> writeGreeting) {
        try (ConfigurableApplicationContext app = start()) {
            Lease lease = app.getBean(KvClient.class).lease();
            long began = System.nanoTime();
            Shop shop = app.getBean(Shop.class);
            writeGreeting.accept("live");
            try (FencedLock.Hold hold = app.getBean(Locks.class).get("order").acquire()) {
                assertThat(hold.isHeld()).isTrue();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }

            Eventually.holds(() -> {
                assertThat(shop.greeting()).isEqualTo("live");
                assertThat(shop.runs()).isPositive();
                assertThat(app.getBean(DiscoveryClient.class).getInstances("shop"))
                        .hasSize(1);
                assertThat(app.getBean(OffkvEndpoint.class)
                                .offkv(SecurityContext.NONE)
                                .fleet()
                                .instances())
                        .hasSize(1);
                assertThat(app.getBean(HealthEndpoint.class).health().getStatus())
                        .isEqualTo(Status.UP);
                assertThat(lease.remaining().plusNanos(System.nanoTime() - began))
                        .as("renewed")
                        .isGreaterThan(lease.ttl());
            });
            assertThat(lease.isValid()).isTrue();
            String shown = JsonMapper.shared()
                    .writeValueAsString(List.of(
                            app.getBean(EnvironmentEndpoint.class).environment(null),
                            app.getBean(ConfigurationPropertiesReportEndpoint.class)
                                    .configurationProperties(),
                            app.getBean(OffkvEndpoint.class).offkv(SecurityContext.NONE)));
            assertThat(shown).contains("OFFKV_URL", "\"live\"");
            secrets.forEach(secret -> assertThat(shown).doesNotContain(secret));
        }
    }
}
