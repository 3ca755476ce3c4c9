package io.offkv.it.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.config.ConfigStatus.NeedsRestart;
import io.offkv.config.OffkvConfig;
import io.offkv.it.kit.Eventually;
import io.offkv.kv.KvClient;
import io.offkv.leader.LeaderOnly;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.cloud.loadbalancer.support.LoadBalancerClientFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.config.ScheduledTaskHolder;
import org.springframework.test.annotation.DirtiesContext;

/** With every auto-configuration, as a user's own test would run it. */
@DirtiesContext
@SpringBootTest(
        classes = {WholeAppTest.App.class, Shop.class},
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        // As an argument, since a manual refresh does not see a test's properties.
        args = "--spring.cloud.inetutils.ignored-interfaces=.*",
        properties = {
            "offkv.url=mem://whole-app",
            "spring.application.name=shop",
            "server.address=127.0.0.1",
            "offkv.discovery.host=127.0.0.1",
            "management.server.port=0",
            "management.server.address=127.0.0.1",
            "management.endpoints.web.exposure.include=*"
        })
class WholeAppTest {

    @EnableAutoConfiguration
    @EnableScheduling
    static class App {
        private final AtomicInteger runs = new AtomicInteger();

        @LeaderOnly("reports")
        @Scheduled(cron = "${report.cron:-}")
        public void report() {
            runs.incrementAndGet();
        }

        public int runs() {
            return runs.get();
        }
    }

    @Autowired
    KvClient kv;

    @Autowired
    OffkvConfig config;

    @Autowired
    Shop shop;

    @Autowired
    ApplicationContext context;

    @Value("${local.management.port}")
    int managementPort;

    @Test
    void aTestWaitsForItsWrite() {
        kv.put("/config/shop/greeting", "tested");
        config.sync();

        assertThat(List.of(shop.greeting, shop.greeter.greeting())).containsOnly("tested");
    }

    @Test
    void theActuatorShowsOriginsAndStaysUpWhileAChangeIsHeld() throws Exception {
        kv.put("/config/shop/colour", "red");
        kv.put("/config/shop/pool/size", "9");
        assertThat(config.sync().heldBack()).hasSize(1);

        assertThat(actuator("GET", "env/colour")).contains("\"origin\":\"offkv key /config/shop/colour\"");
        assertThat(actuator("GET", "health")).contains("\"status\":\"UP\"");
        assertThat(actuator("GET", "metrics/offkv.config.rejections")).contains("\"value\":1.0");
        assertThat(actuator("GET", "configprops")).contains("\"prefix\":\"server\"");
    }

    @Test
    void aManualRefreshAndChildContextsOpenNoFurtherClient() throws Exception {
        List<String> before = clientThreads();

        assertThat(actuator("POST", "refresh")).isEqualTo("[]");
        Environment child = context.getBean(LoadBalancerClientFactory.class).getInstance("other", Environment.class);
        kv.put("/config/shop/addedLater", "seen");
        config.sync();

        assertThat(clientThreads()).isSubsetOf(before);
        assertThat(child.getProperty("added-later")).isEqualTo("seen");
    }

    private static List<String> clientThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("offkv-timer"))
                .toList();
    }

    @Test
    void onlyWhatTheFrameworkHasConsumedNeedsARestart() {
        Stream.of("app/name", "spring/mine", "logging/level/shop", "management/mine", "info/team")
                .forEach(key -> kv.put("/config/shop/" + key, "warn"));
        kv.put("/config/shop/server/tomcat/threads/max", "50");

        assertThat(config.sync().needsRestart())
                .extracting(NeedsRestart::key)
                .containsOnly("server.tomcat.threads.max");
    }

    @Test
    void aLeaderOnlyJobIsRescheduledBehindItsGuard() throws Exception {
        kv.put("/config/shop/report/cron", "0 0 0 1 1 *");
        config.sync();
        kv.put("/config/shop/report/cron", "* * * * * *");

        Eventually.holds(() -> assertThat(context.getBean(App.class).runs()).isPositive());
        assertThat(context.getBean(ScheduledTaskHolder.class).getScheduledTasks())
                .hasSize(1);
        assertThat(actuator("GET", "metrics")).contains("offkv.config.refresh");
        assertThat(kv.tree("/leaders").entries().keySet())
                .anyMatch(key -> key.contains("report")
                        && !kv.get(key).isLeased()
                        && kv.get(key).size() > 0);
    }

    private String actuator(String method, String path) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + managementPort + "/actuator/" + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .header("Content-Type", "application/json")
                .timeout(Duration.ofMinutes(1))
                .build();
        return HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofString())
                .body();
    }
}
