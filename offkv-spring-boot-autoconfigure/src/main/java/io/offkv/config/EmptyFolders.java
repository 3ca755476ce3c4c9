package io.offkv.config;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.core.env.PropertySource;

/**
 * A folder whose last key was erased looks like a property set to "". Boot cannot bind that to a nested object, and
 * would refuse to start; this makes it look past.
 */
public final class EmptyFolders implements ConfigurationPropertiesBindHandlerAdvisor {

    /** These are bound before there are advisors, and so must not become properties at all. */
    static boolean isBoundByBootItself(String name) {
        return Set.of("spring.main", "spring.cloud.refresh", "logging.structured.json")
                .contains(Names.fold(name));
    }

    @Override
    public BindHandler apply(BindHandler parent) {
        return new AbstractBindHandler(parent) {
            @Override
            public <T> @Nullable Bindable<T> onStart(
                    ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
                boolean folder = isNested(target.getType().toClass()) && isEmptyKey(name, context);
                return super.onStart(
                        name,
                        folder ? target.withBindRestrictions(Bindable.BindRestriction.NO_DIRECT_PROPERTY) : target,
                        context);
            }
        };
    }

    private static boolean isNested(Class<?> type) {
        return !type.getName().startsWith("java.") && !type.isArray() && !BeanUtils.isSimpleValueType(type);
    }

    private static boolean isEmptyKey(ConfigurationPropertyName name, BindContext context) {
        for (ConfigurationPropertySource source : context.getSources()) {
            ConfigurationProperty property = source.getConfigurationProperty(name);
            if (property != null) {
                return "".equals(property.getValue())
                        && source.getUnderlyingSource() instanceof PropertySource<?> underlying
                        && underlying.getName().startsWith(StoreSources.NAME_PREFIX);
            }
        }
        return false;
    }
}
