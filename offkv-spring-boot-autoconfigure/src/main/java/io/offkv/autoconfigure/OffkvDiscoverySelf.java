package io.offkv.autoconfigure;

import io.offkv.discovery.OffkvRegistration;
import io.offkv.kv.InvalidSettingsException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.WebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Works out how this app describes itself to callers. It resolves no name and opens no socket. */
final class OffkvDiscoverySelf {

    private static final String WEB_CONTEXT = "org.springframework.boot.web.server.context.WebServerApplicationContext";
    private static final Pattern EVERY_ADDRESS = Pattern.compile("\\[?[0:.]+]?");

    private final ApplicationContext context;
    private final OffkvDiscoveryProperties properties;

    OffkvDiscoverySelf(ApplicationContext context, OffkvDiscoveryProperties properties) {
        this.context = context;
        this.properties = properties;
    }

    OffkvRegistration registration() {
        Map<String, String> metadata = new LinkedHashMap<>(properties.metadata());
        zone().ifPresent(zone -> metadata.put("zone", zone));
        boolean web = ClassUtils.isPresent(WEB_CONTEXT, context.getClassLoader());
        Integer port = properties.port();
        Boolean secure = properties.secure();
        IntSupplier serverPort = () -> web ? MainServer.port(context) : -1;
        return new OffkvRegistration(
                given(properties.name())
                        .or(() -> property("spring.application.name"))
                        .orElse("application"),
                given(properties.id()).orElseGet(() -> UUID.randomUUID().toString()),
                host(),
                port != null ? () -> port : serverPort,
                secure != null ? secure : web && MainServer.isSecure(context),
                metadata);
    }

    Optional<String> zone() {
        return given(properties.zone())
                .or(() -> given(properties.metadata().get("zone")))
                .or(() -> property("spring.cloud.loadbalancer.zone"));
    }

    private String host() {
        Optional<String> host = given(properties.host());
        if (host.filter(EVERY_ADDRESS.asMatchPredicate()).isPresent()) {
            throw new InvalidSettingsException(
                    "offkv.discovery.host is " + host.get() + ", which no caller can reach. Leave it out, or name one");
        }
        return host.or(() -> property("server.address")
                        .filter(EVERY_ADDRESS.asMatchPredicate().negate()))
                // Spring Cloud has picked this already, by the spring.cloud.inetutils settings.
                .or(() -> property("spring.cloud.client.ip-address"))
                .orElse("");
    }

    private Optional<String> property(String name) {
        return given(context.getEnvironment().getProperty(name));
    }

    private static Optional<String> given(@Nullable String text) {
        return Optional.ofNullable(text).filter(StringUtils::hasText).map(String::strip);
    }

    /** Apart, so that an app without a web server does not load its classes. */
    private static final class MainServer {

        static int port(ApplicationContext context) {
            WebServer server = context instanceof WebServerApplicationContext web ? web.getWebServer() : null;
            return server == null ? -1 : server.getPort();
        }

        static boolean isSecure(ApplicationContext context) {
            return Binder.get(context.getEnvironment())
                    .bind("server.ssl", Ssl.class)
                    .map(ssl -> ssl.isEnabled())
                    .orElse(false);
        }
    }
}
