package io.offkv.config;

import io.offkv.kv.InvalidKeyException;
import io.offkv.kv.Keys;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.config.ConfigData;
import org.springframework.boot.context.config.ConfigDataLoader;
import org.springframework.boot.context.config.ConfigDataLoaderContext;
import org.springframework.boot.context.config.ConfigDataLocation;
import org.springframework.boot.context.config.ConfigDataLocationResolver;
import org.springframework.boot.context.config.ConfigDataLocationResolverContext;
import org.springframework.boot.context.config.ConfigDataResource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;

/**
 * Understands {@code spring.config.import=offkv:/team/shared}. It only leaves an empty source as a mark, so that all
 * layers can be read at one instant once the profiles are known, and a manual refresh needs no client.
 */
final class Imports implements ConfigDataLocationResolver<Imports.Import>, ConfigDataLoader<Imports.Import> {

    private static final String SCHEME = "offkv:";
    private static final String MARK = StoreSources.NAME_PREFIX + "import ";

    /** The imported keys, highest first. */
    static List<String> in(ConfigurableEnvironment environment) {
        return environment.getPropertySources().stream()
                .map(PropertySource::getName)
                .filter(name -> name.startsWith(MARK))
                .map(name -> name.substring(MARK.length()))
                .filter(key -> !key.isEmpty())
                .toList();
    }

    @Override
    public boolean isResolvable(ConfigDataLocationResolverContext context, ConfigDataLocation location) {
        return location.hasPrefix(SCHEME);
    }

    @Override
    public List<Import> resolve(ConfigDataLocationResolverContext context, ConfigDataLocation location) {
        return Stream.of(location.split()).map(part -> new Import(keyOf(part))).toList();
    }

    private static String keyOf(ConfigDataLocation location) {
        String key = location.getNonPrefixedValue(SCHEME).strip();
        if (key.startsWith("//") || key.contains("://")) {
            throw new InvalidKeyException(
                    "An offkv: import names a key, as in offkv:/team/shared. The store goes in offkv.url");
        }
        key = key.endsWith("/") ? key.substring(0, key.length() - 1) : key;
        return key.isEmpty() ? key : Keys.check(key);
    }

    @Override
    public ConfigData load(ConfigDataLoaderContext context, Import resource) {
        return new ConfigData(List.of(new MapPropertySource(MARK + resource.key, Map.of())));
    }

    static final class Import extends ConfigDataResource {

        private final String key;

        Import(String key) {
            this.key = key;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Import that && key.equals(that.key);
        }

        @Override
        public int hashCode() {
            return key.hashCode();
        }

        @Override
        public String toString() {
            return SCHEME + key;
        }
    }
}
