package io.offkv.autoconfigure;

import io.offkv.config.ConfigSettings;
import io.offkv.config.LiveConfiguration;
import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.StringUtils;

/**
 * The configuration as it was read before there were beans.
 *
 * @param client null if it was not read
 * @param failure why not, if it was tried. It waits until it is known that no bean describes another connection
 */
record EarlyConfig(
        LiveConfiguration config,
        OffkvProperties triedWith,
        @Nullable EarlyClient client,
        @Nullable RuntimeException failure) {

    static final String BEAN_NAME = "offkvEarlyConfig";

    static ConfigSettings settings(ConnectionSetup setup) {
        return setup.binder().bindOrCreate("offkv.config", ConfigSettings.class);
    }

    /** Null if live configuration is off, or there is no URL yet. */
    static @Nullable EarlyConfig read(ConfigurableEnvironment environment) {
        ConnectionSetup setup = new ConnectionSetup(environment);
        OffkvProperties properties = setup.properties();
        if (!properties.enabled() || !StringUtils.hasText(properties.url())) {
            return null;
        }
        ConfigSettings settings = settings(setup);
        if (!settings.enabled()) {
            return null;
        }
        LiveConfiguration config = new LiveConfiguration(environment, settings);
        KvClient client;
        try {
            client = setup.open();
        } catch (InvalidSettingsException e) {
            // A later property source or an SSL bundle bean may complete them; if not, the KvClient bean says so.
            return new EarlyConfig(config, properties, null, null);
        } catch (KvException e) {
            return new EarlyConfig(config, properties, null, e);
        }
        try {
            config.connect(client);
            return new EarlyConfig(config, properties, new EarlyClient(client, properties), null);
        } catch (RuntimeException e) {
            client.close();
            return new EarlyConfig(config, properties, null, e);
        }
    }

    void discard() {
        config.close();
        if (client != null) {
            client.discard();
        }
    }
}
