package io.offkv.autoconfigure;

import io.offkv.kv.InvalidSettingsException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.util.StringUtils;

/** The connection that the properties describe. */
final class PropertiesConnectionDetails implements OffkvConnectionDetails {

    private final OffkvProperties properties;
    private final Function<String, SslBundle> bundles;

    PropertiesConnectionDetails(OffkvProperties properties, Function<String, SslBundle> bundles) {
        this.properties = properties;
        this.bundles = bundles;
    }

    @Override
    public String getUrl() {
        String url = properties.url();
        if (!StringUtils.hasText(url)) {
            throw new MissingUrlException();
        }
        if (url.contains("${")) {
            throw new InvalidSettingsException("offkv.url has a ${...} placeholder that nothing defines");
        }
        return url;
    }

    @Override
    public @Nullable String getUsername() {
        return properties.username();
    }

    @Override
    public @Nullable String getPassword() {
        return properties.password();
    }

    @Override
    public @Nullable String getToken() {
        return properties.token();
    }

    @Override
    public @Nullable SslBundle getSslBundle() {
        String name = properties.ssl().bundle();
        return StringUtils.hasText(name) ? bundles.apply(name.strip()) : null;
    }
}
