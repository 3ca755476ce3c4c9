package io.offkv.kv;

import io.offkv.kv.spi.StoreProvider;
import io.offkv.kv.spi.StoreUrl;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;

/** Finds the store for a URL. */
final class StoreProviders {

    private StoreProviders() {}

    static StoreProvider find(StoreUrl url) {
        Set<String> known = new TreeSet<>();
        for (StoreProvider provider : ServiceLoader.load(StoreProvider.class, StoreProvider.class.getClassLoader())) {
            if (provider.schemes().contains(url.scheme())) {
                provider.drivers().forEach(driver -> require(provider, driver));
                return provider;
            }
            known.add(provider.schemes().get(0) + "://");
        }
        throw new InvalidSettingsException("The store's URL has the unknown scheme \"" + url.scheme()
                + "\"; use one of " + String.join(", ", known));
    }

    private static void require(StoreProvider provider, StoreProvider.Driver driver) {
        try {
            Class.forName(driver.className(), false, provider.getClass().getClassLoader());
        } catch (ClassNotFoundException | NoClassDefFoundError e) {
            throw new MissingDriverException(provider.name(), driver.artifact());
        }
    }
}
