package io.offkv.autoconfigure;

import io.offkv.kv.DriverCustomizer;
import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.autoconfigure.ssl.PropertiesSslBundle;
import org.springframework.boot.autoconfigure.ssl.SslProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.support.SpringFactoriesLoader;
import org.springframework.util.StringUtils;

/** Opens clients from an environment. It reads nothing that came from the store, so the store cannot redirect it. */
final class ConnectionSetup {

    /** How the name of every property source that holds the store's keys begins. */
    static final String STORE_SOURCES = "offkv:";

    private final Binder binder;
    private final OffkvProperties properties;

    ConnectionSetup(ConfigurableEnvironment environment) {
        List<PropertySource<?>> local = environment.getPropertySources().stream()
                .filter(source -> !source.getName().startsWith(STORE_SOURCES))
                .filter(source -> !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source))
                .toList();
        binder = new Binder(ConfigurationPropertySources.from(local), new PropertySourcesPlaceholdersResolver(local));
        properties = binder.bindOrCreate("offkv", OffkvProperties.class);
    }

    Binder binder() {
        return binder;
    }

    OffkvProperties properties() {
        return properties;
    }

    /** From the properties alone, for use before there are beans. */
    KvClient open() {
        return open(
                new PropertiesConnectionDetails(
                        properties, name -> bundleFromProperties(name).orElseThrow(() -> noBundle(name))),
                List.of());
    }

    KvClient open(OffkvConnectionDetails details, List<DriverCustomizer> customizerBeans) {
        KvSettings settings = KvSettings.of(details.getUrl())
                .withTimeout(properties.timeout())
                .withSessionTtl(properties.sessionTtl());
        if (StringUtils.hasText(details.getUsername())) {
            settings = settings.withUsername(details.getUsername().strip());
        }
        if (StringUtils.hasLength(details.getPassword())) {
            settings = settings.withPassword(details.getPassword());
        }
        if (StringUtils.hasText(details.getToken())) {
            settings = settings.withToken(details.getToken());
        }
        SslBundle bundle = details.getSslBundle();
        if (bundle != null) {
            settings = settings.withSslContext(bundle.createSslContext());
        }
        List<DriverCustomizer> customizers = new ArrayList<>(
                SpringFactoriesLoader.forDefaultResourceLocation().load(DriverCustomizer.class));
        customizers.addAll(customizerBeans);
        for (DriverCustomizer customizer : customizers) {
            settings = settings.withCustomizer(customizer);
        }
        return startsWithoutStore() ? KvClient.openLazily(settings) : KvClient.open(settings);
    }

    private boolean startsWithoutStore() {
        return binder.bind("offkv.config.optional", Boolean.class).orElse(false)
                || StringUtils.hasText(
                        binder.bind("offkv.config.cache-dir", String.class).orElse(""));
    }

    /** Boot's own registry of bundles is a bean, and so comes too late for the configuration's client. */
    Optional<SslBundle> bundleFromProperties(String name) {
        SslProperties.Bundles bundles =
                binder.bindOrCreate("spring.ssl", SslProperties.class).getBundle();
        return Optional.ofNullable(bundles.getPem().get(name))
                .map(PropertiesSslBundle::get)
                .or(() -> Optional.ofNullable(bundles.getJks().get(name)).map(PropertiesSslBundle::get));
    }

    static InvalidSettingsException noBundle(String name) {
        return new InvalidSettingsException(
                "offkv.ssl.bundle names \"" + name + "\", but spring.ssl.bundle.pem and .jks define no such bundle");
    }
}
