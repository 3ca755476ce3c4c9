package io.offkv.kv;

import io.offkv.kv.spi.StoreUrl;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** How to connect. Immutable: each {@code with} method returns a copy. Credentials given here win over the URL's. */
public final class KvSettings {

    private static final Duration LONGEST = Duration.ofDays(1);

    private final StoreUrl url;
    private Duration timeout = Duration.ofSeconds(10);
    private Duration sessionTtl = Duration.ofSeconds(10);
    private @Nullable String username;
    private @Nullable String password;
    private @Nullable String token;
    private @Nullable SSLContext sslContext;
    private List<DriverCustomizer> customizers = List.of();

    private KvSettings(StoreUrl url) {
        this.url = url;
    }

    /** Throws {@link InvalidSettingsException} if the URL is malformed. */
    public static KvSettings of(String url) {
        KvSettings settings = new KvSettings(StoreUrl.parse(url));
        settings.username = settings.url.username();
        settings.password = settings.url.password();
        settings.token = settings.url.token();
        return settings;
    }

    /** The deadline of each call, and of {@code open}. 10 s unless set. */
    public KvSettings withTimeout(Duration timeout) {
        return with(copy -> copy.timeout = checked("timeout", timeout, Duration.ofMillis(50)));
    }

    /** How long leased keys outlive a silent client. 10 s unless set; a store may grant another. */
    public KvSettings withSessionTtl(Duration ttl) {
        return with(copy -> copy.sessionTtl = checked("session TTL", ttl, Duration.ofMillis(500)));
    }

    public KvSettings withUsername(String username) {
        return with(copy -> copy.username = username);
    }

    public KvSettings withPassword(String password) {
        return with(copy -> copy.password = password);
    }

    /** A Consul ACL token. */
    public KvSettings withToken(String token) {
        return with(copy -> copy.token = token.strip());
    }

    /** Turns TLS on, with certificates and host names verified. */
    public KvSettings withSslContext(SSLContext sslContext) {
        return with(copy -> copy.sslContext = sslContext);
    }

    /** Adds a customizer. Those of other stores than the URL's are ignored. */
    public KvSettings withCustomizer(DriverCustomizer customizer) {
        return with(copy -> copy.customizers =
                Stream.concat(customizers.stream(), Stream.of(customizer)).toList());
    }

    public StoreUrl url() {
        return url;
    }

    public Duration timeout() {
        return timeout;
    }

    public Duration sessionTtl() {
        return sessionTtl;
    }

    public @Nullable String username() {
        return username;
    }

    public @Nullable String password() {
        return password;
    }

    public @Nullable String token() {
        return token;
    }

    public @Nullable SSLContext sslContext() {
        return sslContext;
    }

    public <T extends DriverCustomizer> List<T> customizers(Class<T> type) {
        return customizers.stream().filter(type::isInstance).map(type::cast).toList();
    }

    private KvSettings with(Consumer<KvSettings> change) {
        KvSettings copy = new KvSettings(url);
        copy.timeout = timeout;
        copy.sessionTtl = sessionTtl;
        copy.username = username;
        copy.password = password;
        copy.token = token;
        copy.sslContext = sslContext;
        copy.customizers = customizers;
        change.accept(copy);
        return copy;
    }

    private static Duration checked(String name, Duration value, Duration least) {
        if (value.compareTo(least) < 0 || value.compareTo(LONGEST) > 0) {
            throw new InvalidSettingsException("The " + name + " must be between " + least.toMillis()
                    + " ms and one day; give it with a unit, as in 10s");
        }
        return value;
    }

    @Override
    public String toString() {
        return url.toString();
    }
}
