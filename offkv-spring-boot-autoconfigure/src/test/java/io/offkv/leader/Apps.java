package io.offkv.leader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.offkv.autoconfigure.OffkvAutoConfiguration;
import io.offkv.autoconfigure.OffkvLeaderAutoConfiguration;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.UUID;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Instances of one application on a store of their own, closed after the test. */
final class Apps implements AfterEachCallback {

    @ImportAutoConfiguration({
        PropertyPlaceholderAutoConfiguration.class,
        AopAutoConfiguration.class,
        OffkvAutoConfiguration.class,
        OffkvLeaderAutoConfiguration.class
    })
    static class Base {}

    final String url = "mem://" + UUID.randomUUID();
    private final Deque<ConfigurableApplicationContext> started = new ArrayDeque<>();

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(10))
                .dontCatchUncaughtExceptions()
                .untilAsserted(assertion);
    }

    static LeaderElection election(ConfigurableApplicationContext app) {
        return app.getBean(LeaderElection.class);
    }

    SpringApplicationBuilder builder(Class<?>... beans) {
        return new SpringApplicationBuilder(Base.class)
                .sources(beans)
                .main(null)
                .web(WebApplicationType.NONE)
                .registerShutdownHook(false)
                .properties(
                        "offkv.url=" + url,
                        "spring.application.name=shop",
                        "spring.main.banner-mode=off",
                        "offkv.config.enabled=false");
    }

    ConfigurableApplicationContext start(SpringApplicationBuilder builder) {
        ConfigurableApplicationContext app = builder.run();
        started.push(app);
        return app;
    }

    ConfigurableApplicationContext leader(Class<?>... beans) {
        return leader(builder(beans));
    }

    ConfigurableApplicationContext leader(SpringApplicationBuilder builder) {
        ConfigurableApplicationContext app = start(builder);
        eventually(() -> assertThat(election(app).isLeader()).isTrue());
        return app;
    }

    ConfigurableApplicationContext follower(Class<?>... beans) {
        return follower(builder(beans));
    }

    /** Returns once it has its place in the queue. */
    ConfigurableApplicationContext follower(SpringApplicationBuilder builder) {
        try (KvClient operator = KvClient.open(url)) {
            int before = operator.children("/leaders/shop/default/queue").size();
            ConfigurableApplicationContext app = start(builder);
            eventually(() ->
                    assertThat(operator.children("/leaders/shop/default/queue")).hasSize(before + 1));
            return app;
        }
    }

    /** As an operator might, which takes leadership away with no warning. */
    void eraseLeadersKey() {
        try (KvClient operator = KvClient.open(url)) {
            operator.erase(operator.tree("/leaders/shop/default/queue").entries().values().stream()
                    .filter(Entry::isLeased)
                    .min(Comparator.comparingLong(Entry::createdVersion))
                    .orElseThrow()
                    .key());
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        started.forEach(ConfigurableApplicationContext::close);
    }
}
