package io.offkv.it.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import io.offkv.it.kit.Child;
import io.offkv.it.kit.Jvm;
import io.offkv.it.kit.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The sample app in a JVM of its own. */
record Sample(Child process, int port) implements MainJob.Copy {

    private static final Path TARGET = Path.of("..", "sample-app", "target").toAbsolutePath();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static Sample start(String... args) throws IOException {
        int port = Ports.free();
        List<String> classPath = List.of(
                TARGET.resolve("classes").toString(),
                Files.readString(TARGET.resolve("class-path.txt")).strip());
        String[] all = Stream.concat(
                        Stream.of(
                                "--server.port=" + port,
                                "--report.every=100ms",
                                // Takes effect when the tests run on Java 21 or later.
                                "--spring.threads.virtual.enabled=true",
                                "--offkv.discovery.shutdown-delay=0"),
                        Stream.of(args))
                .toArray(String[]::new);
        return new Sample(
                Jvm.of("io.offkv.sample.SampleApplication").classPath(classPath).start(all), port);
    }

    URI uri(String path) {
        return URI.create("http://" + Ports.LOOPBACK + ":" + port + path);
    }

    String get(String path) throws IOException, InterruptedException {
        return HTTP.send(
                        HttpRequest.newBuilder(uri(path))
                                .timeout(Duration.ofSeconds(60))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .body();
    }

    @Override
    public void assertSees(String greeting, List<Integer> ports) throws IOException, InterruptedException {
        assertThat(get("/greeting")).isEqualTo(greeting + "\n");
        assertThat(JsonParser.parseString(get("/instances")).getAsJsonArray())
                .map(instance -> URI.create(
                                instance.getAsJsonObject().get("uri").getAsString())
                        .getPort())
                .isEqualTo(ports);
    }
}
