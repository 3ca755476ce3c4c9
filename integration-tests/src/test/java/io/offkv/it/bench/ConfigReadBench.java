package io.offkv.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.config.Live;
import io.offkv.it.kit.Report;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;

/** What a read costs, with 10,000 properties in the store or in application.yml. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
public class ConfigReadBench {

    private static final int KEYS = 10_000;

    @ConfigurationProperties
    record Greeting(String greeting) {}

    record Reader(Live<Greeting> live) {}

    @EnableAutoConfiguration
    static class App {}

    @State(Scope.Benchmark)
    public static class InStore {
        ConfigurableApplicationContext app;
        Environment environment;
        Live<Greeting> live;
        Greeting field;

        @Setup
        public void start() {
            String url = TestStore.MEMORY.freshUrl();
            try (KvClient keepsTheStore = KvClient.open(url)) {
                keepsTheStore.ping();
                ConfigApps.fill(url, KEYS);
                app = new SpringApplicationBuilder(App.class, Reader.class).run(ConfigApps.offkv(url));
            }
            environment = app.getEnvironment();
            live = app.getBean(Reader.class).live();
            field = live.get();
            assertThat(environment.getProperty("greeting"))
                    .isEqualTo(field.greeting())
                    .isEqualTo("hello");
        }

        @TearDown
        public void stop() {
            app.close();
        }
    }

    @State(Scope.Benchmark)
    public static class InYaml {
        ConfigurableApplicationContext app;
        Environment environment;

        @Setup
        public void start() throws IOException {
            Path file = Files.writeString(Files.createTempFile("application", ".yml"), ConfigProbe.yaml(KEYS, "hello"));
            app = new SpringApplicationBuilder(App.class)
                    .run(ConfigApps.bare("--offkv.enabled=false", "--spring.config.location=file:" + file));
            Files.delete(file);
            environment = app.getEnvironment();
            assertThat(environment.getProperty("greeting")).isEqualTo("hello");
        }

        @TearDown
        public void stop() {
            app.close();
        }
    }

    @Benchmark
    public String live(InStore state) {
        return state.live.get().greeting();
    }

    @Benchmark
    public String field(InStore state) {
        return state.field.greeting();
    }

    @Benchmark
    public String foundInStore(InStore state) {
        return state.environment.getProperty("greeting");
    }

    @Benchmark
    public String foundInYaml(InYaml state) {
        return state.environment.getProperty("greeting");
    }

    @Benchmark
    public String missingInStore(InStore state) {
        return state.environment.getProperty("no.such-key");
    }

    @Benchmark
    public String missingInYaml(InYaml state) {
        return state.environment.getProperty("no.such-key");
    }

    @Test
    @org.junit.jupiter.api.Timeout(value = 10, unit = TimeUnit.MINUTES)
    void reads() throws RunnerException {
        Map<String, Double> nanos = new HashMap<>();
        new Runner(new OptionsBuilder()
                        .include(ConfigReadBench.class.getName())
                        .shouldFailOnError(true)
                        .build())
                .run()
                .forEach(result -> nanos.put(
                        result.getPrimaryResult().getLabel(),
                        result.getPrimaryResult().getScore()));

        Report.cost("Live.get", "ns", nanos.get("live"), "a plain field", nanos.get("field"));
        Report.cost("getProperty, found", "ns", nanos.get("foundInStore"), "application.yml", nanos.get("foundInYaml"));
        Report.cost(
                "getProperty, missing",
                "ns",
                nanos.get("missingInStore"),
                "application.yml",
                nanos.get("missingInYaml"));
    }
}
