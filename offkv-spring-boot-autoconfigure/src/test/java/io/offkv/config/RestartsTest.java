package io.offkv.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.offkv.config.ConfigStatus.NeedsRestart;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.stereotype.Component;

@ExtendWith(OutputCaptureExtension.class)
class RestartsTest {

    @RegisterExtension
    final Shop shop = new Shop();

    @ConfigurationProperties("mail")
    record Mail(String host) {}

    @EnableConfigurationProperties(Mail.class)
    static class Beans {
        @Bean
        String banner(@Value("${size:1}") int size) {
            return "x".repeat(size);
        }

        @Bean
        @ConditionalOnProperty("feature.enabled")
        Object feature() {
            return new Object();
        }

        @Bean
        StringBuilder mailer(Mail mail) {
            return new StringBuilder("via " + mail.host());
        }

        @Bean
        AtomicInteger copier(ValuesTest.Limits limits) {
            return new AtomicInteger(limits.getMost());
        }

        @Bean
        @ConfigurationProperties("db")
        HikariDataSource pool() {
            return new HikariDataSource();
        }
    }

    @BeforeEach
    void start() {
        shop.write("size=1", "db/jdbc-url=jdbc:h2:mem:", "db/maximum-pool-size=2")
                .start(Beans.class, ValuesTest.Limits.class);
    }

    @Test
    void eachUseThatCannotBeRefreshedIsNamed() {
        shop.write("size=2", "feature/enabled=true", "mail/host=h", "limits/most=1");

        assertThat(shop.sync().needsRestart())
                .containsExactlyInAnyOrder(
                        new NeedsRestart("size", "banner"),
                        new NeedsRestart("feature.enabled", Beans.class.getName() + "#feature"),
                        new NeedsRestart("mail.host", "mailer"),
                        new NeedsRestart("limits.most", "copier"));
    }

    @Test
    void itIsLoggedOnceAndForgottenWhenTheValueIsBack(CapturedOutput log) {
        shop.write("size=2").write("size=3");
        assertThat(log.getAll()).containsOnlyOnce("size has changed, but banner keeps the old value until a restart");

        assertThat(shop.write("size=1").sync().needsRestart()).isEmpty();
    }

    @Test
    void aValueThatWouldBreakTheNextStartIsHeldBack() {
        assertThat(shop.write("size=large").heldKeys()).containsExactly(Shop.LAYER + "size");
    }

    @Test
    void aRunningPoolIsNeitherClosedNorRebound() throws SQLException {
        HikariDataSource pool = shop.bean(HikariDataSource.class);
        try (Connection connection = pool.getConnection()) {
            shop.write("unrelated=1").write("db/maximum-pool-size=5");

            assertThat(connection.isValid(10)).isTrue();
        }
        assertThat(pool.getMaximumPoolSize()).isEqualTo(2);
        assertThat(shop.sync().needsRestart()).containsExactly(new NeedsRestart("db.maximum-pool-size", "pool"));
    }

    @Configuration("clients")
    static class Clients {
        @Value("${url:a}")
        String url;

        @Bean
        StringBuilder fixed() {
            return new StringBuilder(url);
        }

        @Bean
        @RefreshScope
        Supplier<String> scoped() {
            return url::toString;
        }
    }

    @Test
    void aConfigurationClassThatMadeASingletonIsNamed() {
        try (Shop other = new Shop().start(Clients.class)) {
            Supplier<?> scoped = other.context.getBean("scoped", Supplier.class);
            assertThat(scoped.get()).isEqualTo("a");

            other.write("url=b");

            assertThat(scoped.get()).isEqualTo("b");
            assertThat(other.sync().needsRestart()).containsExactly(new NeedsRestart("url", "clients"));
        }
    }

    @Component("sender")
    static class Sender {
        @Value("#{@frozen.most}")
        int most;
    }

    static class Frozen {
        @Bean
        ValuesTest.Limits frozen() {
            return new ValuesTest.Limits();
        }
    }

    @Test
    void whoReadsAFixedPropertiesBeanThroughSpelIsNamed() {
        try (Shop other = new Shop().with("spring.cloud.refresh.never-refreshable=frozen")) {
            other.start(Frozen.class, Sender.class).write("limits/most=1");

            assertThat(other.sync().needsRestart()).contains(new NeedsRestart("limits.most", "sender"));
        }
    }
}
