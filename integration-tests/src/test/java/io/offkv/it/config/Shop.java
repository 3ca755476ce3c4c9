package io.offkv.it.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.autoconfigure.OffkvAutoConfiguration;
import io.offkv.autoconfigure.OffkvConfigAutoConfiguration;
import io.offkv.config.Live;
import io.offkv.it.kit.Eventually;
import jakarta.validation.constraints.Min;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.ConfigurationPropertiesAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.validation.annotation.Validated;

/** An app with one bean of each live kind. */
@Import(Shop.Greeter.class)
class Shop {

    static final List<String> PROPERTIES = List.of(
            "spring.application.name=shop",
            "spring.main.banner-mode=off",
            "spring.cloud.inetutils.ignored-interfaces=.*",
            "server.address=127.0.0.1",
            "offkv.discovery.host=127.0.0.1");

    @Validated
    @ConfigurationProperties("pool")
    record Pool(
            @Min(10) @DefaultValue("10") int size,
            @DefaultValue("10") int spare) {}

    @RefreshScope
    static class Greeter {
        @Value("${greeting:none}")
        private String greeting;

        public String greeting() {
            return greeting;
        }
    }

    @ImportAutoConfiguration({
        OffkvAutoConfiguration.class,
        OffkvConfigAutoConfiguration.class,
        ConfigurationPropertiesAutoConfiguration.class,
        PropertyPlaceholderAutoConfiguration.class
    })
    static class ConfigurationOnly {}

    final Live<Pool> pool;
    final Greeter greeter;

    @Value("${greeting:none}")
    volatile String greeting;

    Shop(Live<Pool> pool, Greeter greeter) {
        this.pool = pool;
        this.greeter = greeter;
    }

    static ConfigurableApplicationContext start(String url, String... properties) {
        return start(
                new SpringApplicationBuilder(ConfigurationOnly.class).web(WebApplicationType.NONE), url, properties);
    }

    /** One at a time, as each start sets up the JVM's logging anew. */
    static synchronized ConfigurableApplicationContext start(
            SpringApplicationBuilder builder, String url, String... properties) {
        return builder.sources(Shop.class)
                .registerShutdownHook(false)
                .properties(PROPERTIES.toArray(String[]::new))
                .properties("offkv.url=" + url)
                .properties(properties)
                .run();
    }

    void awaitGreeting(String expected) {
        Eventually.holds(() -> assertThat(List.of(greeting, greeter.greeting())).containsOnly(expected));
    }
}
