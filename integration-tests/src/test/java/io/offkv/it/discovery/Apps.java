package io.offkv.it.discovery;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts apps in this JVM, on loopback. */
public final class Apps {

    /** With every interface ignored, Spring Cloud asks no name server what this machine is called. */
    private static final List<String> ON_LOOPBACK = List.of(
            "--server.address=127.0.0.1",
            "--offkv.discovery.host=127.0.0.1",
            "--spring.cloud.inetutils.ignored-interfaces=.*",
            "--spring.main.banner-mode=off");

    private Apps() {}

    public static String[] arguments(int port, List<String> more) {
        return Stream.of(ON_LOOPBACK, List.of("--server.port=" + port), more)
                .flatMap(List::stream)
                .toArray(String[]::new);
    }

    /** One at a time, as each start sets up the JVM's logging anew. */
    static synchronized ConfigurableApplicationContext start(
            Class<?> source, WebApplicationType type, String url, String name, String... more) {
        return new SpringApplicationBuilder(source)
                .web(type)
                .registerShutdownHook(false)
                .properties(Map.of("offkv.url", url, "spring.application.name", name))
                .run(arguments(0, List.of(more)));
    }
}
