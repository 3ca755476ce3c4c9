package io.offkv.it.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.app.OutsideBuild.Variant;
import io.offkv.it.kit.Child;
import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.Ports;
import io.offkv.it.kit.TestStore;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringBootVersion;

/** The starter as users get it: with no web server or actuator, with one driver at a time, and on an older Boot. */
class OutsideAppTest {

    private static final Map<TestStore, List<String>> DRIVERS = Map.of(
            TestStore.ZOOKEEPER, List.of("org.apache.curator:curator-framework", "org.apache.zookeeper:zookeeper"),
            TestStore.ETCD, List.of("io.etcd:jetcd-core"),
            TestStore.CONSUL, List.of("com.ecwid.consul:consul-api", "org.apache.httpcomponents:httpclient"),
            TestStore.POSTGRES, List.of("org.postgresql:postgresql"));

    private static OutsideBuild build;

    private record Shop(Child process, int port) implements MainJob.Copy {

        @Override
        public void assertSees(String greeting, List<Integer> ports) {
            assertThat(process.output()
                            .lines()
                            .filter(line -> line.startsWith("greeting "))
                            .reduce((earlier, later) -> later))
                    .contains("greeting " + greeting + " ports " + ports);
        }
    }

    @BeforeAll
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    static void build(@TempDir Path folder) throws IOException {
        String boot = SpringBootVersion.getVersion();
        List<Variant> variants = new ArrayList<>(List.of(
                new Variant("bare", boot, null, null),
                new Variant("whole", boot, null, List.of()),
                new Variant("older", "4.1.3", "2025.1.5", List.of())));
        for (TestStore store : DRIVERS.keySet()) {
            List<String> others = DRIVERS.entrySet().stream()
                    .filter(driver -> driver.getKey() != store)
                    .flatMap(driver -> driver.getValue().stream())
                    .toList();
            variants.add(new Variant(store.name(), boot, null, others));
        }
        build = new OutsideBuild(folder, variants);
    }

    private static Shop start(String variant, String url) throws IOException {
        int port = Ports.free();
        return new Shop(
                build.start(
                        variant,
                        "--offkv.url=" + url,
                        "--spring.application.name=sample",
                        MainJob.LONG_LEASE,
                        "--offkv.discovery.host=" + Ports.LOOPBACK,
                        "--offkv.discovery.port=" + port,
                        "--offkv.discovery.shutdown-delay=0"),
                port);
    }

    private static void doesTheMainJob(TestStore store, String variant, String otherVariant) throws IOException {
        Cluster cluster = store.shared();
        String prefix = TestStore.freshPrefix();
        try (Shop first = start(variant, cluster.url(prefix));
                Shop second = start(otherVariant, cluster.url(prefix))) {
            first.process.awaitOutput("Started ");
            second.process.awaitOutput("Started ");
            cluster.nativePut(prefix + "/config/sample/reminder", "* * * * * *");
            first.process.awaitOutput("Reminding");
            second.process.awaitOutput("Reminding");
            MainJob.run(first, second, greeting -> cluster.nativePut(prefix + "/config/sample/greeting", greeting));
        }
    }

    /** Beside a copy with every driver, on the older Boot and Cloud. */
    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#real")
    void worksWithOnlyItsOwnDriver(TestStore store) throws IOException {
        assertThat(build.jars("older"))
                .anyMatch(jar -> jar.endsWith("spring-boot-4.1.3.jar"))
                .anyMatch(jar -> jar.contains("spring-cloud-context-5.0."));
        doesTheMainJob(store, store.name(), "older");
    }

    @Test
    void worksAsItComes() throws IOException {
        doesTheMainJob(TestStore.ZOOKEEPER, "whole", "whole");
    }

    @Test
    void aMissingDriverStopsStartUpWithTheArtifactToAdd() throws IOException {
        try (Shop shop = start("POSTGRES", "etcd://" + Ports.LOOPBACK + ":" + Ports.free())) {
            assertThat(shop.process.awaitExit(Duration.ofMinutes(2))).isNotZero();
            assertThat(shop.process.output()).contains("APPLICATION FAILED TO START", "Add io.etcd:jetcd-core");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"CONSUL", "POSTGRES"})
    void addsAtMostEightMegabytes(String variant) throws IOException {
        long added = bytes(variant) - bytes("bare");
        System.out.println(variant + " adds " + added + " bytes");

        assertThat(added).isBetween(1L, 8_000_000L);
    }

    private static long bytes(String variant) throws IOException {
        return build.jars(variant).stream()
                .mapToLong(jar -> new File(jar).length())
                .sum();
    }
}
