package io.offkv.autoconfigure;

import io.offkv.kv.DriverCustomizer;
import io.offkv.kv.KvClient;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.ConfigurableEnvironment;

/** The {@link KvClient} bean. */
@AutoConfiguration
@ConditionalOnOffkvEnabled
public final class OffkvAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean
    KvClient kvClient(
            ConfigurableEnvironment environment,
            ObjectProvider<EarlyClient> earlyClient,
            ObjectProvider<OffkvConnectionDetails> connectionDetails,
            ObjectProvider<DriverCustomizer> customizerBeans,
            ObjectProvider<SslBundles> sslBundles) {
        ConnectionSetup setup = new ConnectionSetup(environment);
        OffkvConnectionDetails details = connectionDetails.getIfAvailable();
        List<DriverCustomizer> customizers = customizerBeans.orderedStream().toList();
        EarlyClient early = earlyClient.getIfAvailable();
        if (early != null
                && details == null
                && customizers.isEmpty()
                && early.openedWith().equals(setup.properties())) {
            return early.client();
        }
        if (details == null) {
            details = new PropertiesConnectionDetails(setup.properties(), name -> bundle(name, setup, sslBundles));
        }
        return setup.open(details, customizers);
    }

    private static SslBundle bundle(String name, ConnectionSetup setup, ObjectProvider<SslBundles> registry) {
        return setup.bundleFromProperties(name)
                .or(() -> registry.stream()
                        .filter(bundles -> bundles.getBundleNames().contains(name))
                        .map(bundles -> bundles.getBundle(name))
                        .findFirst())
                .orElseThrow(() -> ConnectionSetup.noBundle(name));
    }
}
