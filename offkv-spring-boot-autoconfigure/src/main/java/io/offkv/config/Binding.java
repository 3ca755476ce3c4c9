package io.offkv.config;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.ConfigurationPropertiesBinding;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.bind.handler.IgnoreErrorsBindHandler;
import org.springframework.boot.context.properties.bind.handler.IgnoreTopLevelConverterNotFoundBindHandler;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.bind.validation.ValidationBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.PropertySourcesPlaceholderConfigurer;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.PropertySources;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.validation.Validator;
import org.springframework.validation.annotation.Validated;

/**
 * Binds as Boot does at start-up, but from the version that this thread sees, and from only that part of each layer
 * which lies under the prefix: Boot's own binder walks all names for each map and list.
 */
final class Binding {

    private record Setup(
            PropertySources sources,
            Iterable<ConfigurationPropertySource> adapted,
            List<ConversionService> conversions,
            List<ConfigurationPropertiesBindHandlerAdvisor> advisors) {}

    private final ConfigurableApplicationContext context;
    private final StoreSources layers;
    private final SingletonSupplier<Setup> setup = SingletonSupplier.of(this::setUp);
    private final SingletonSupplier<Optional<Constraints>> constraints = SingletonSupplier.of(this::findConstraints);

    Binding(ConfigurableApplicationContext context, StoreSources layers) {
        this.context = context;
        this.layers = layers;
    }

    /** Binds and validates a target that carries its {@code @ConfigurationProperties}. */
    <T> T bind(Bindable<T> target) {
        return bind(target, validators(target));
    }

    /** Binds an earlier version, which is only for comparison. */
    <T> T bindAsOf(Version version, Bindable<T> target) {
        return layers.seeing(version, () -> bind(target, List.of()));
    }

    private <T> T bind(Bindable<T> target, List<Validator> validators) {
        ConfigurationProperties annotation = requireNonNull(target.getAnnotation(ConfigurationProperties.class));
        BindHandler handler = new IgnoreTopLevelConverterNotFoundBindHandler();
        if (annotation.ignoreInvalidFields()) {
            handler = new IgnoreErrorsBindHandler(handler);
        }
        if (!annotation.ignoreUnknownFields()) {
            handler = new NoUnboundElementsBindHandler(handler, new UnboundElementsSourceFilter());
        }
        if (!validators.isEmpty()) {
            handler = new ValidationBindHandler(handler, validators.toArray(Validator[]::new));
        }
        for (ConfigurationPropertiesBindHandlerAdvisor advisor : setup.obtain().advisors()) {
            handler = advisor.apply(handler);
        }
        Binder binder = binder(annotation.prefix());
        Bindable<T> root = target.withBindRestrictions(Bindable.BindRestriction.NO_DIRECT_PROPERTY);
        if (target.getValue() == null) {
            return binder.bindOrCreate(annotation.prefix(), root, handler);
        }
        binder.bind(annotation.prefix(), root, handler);
        return target.getValue().get();
    }

    /** Good for names under the prefix, and for the version that this thread sees now. */
    Binder binder(String prefix) {
        Setup known = setup.obtain();
        List<ConfigurationPropertySource> sources = new ArrayList<>();
        for (ConfigurationPropertySource adapted : known.adapted()) {
            sources.add(narrowed(adapted, prefix));
        }
        return new Binder(
                sources,
                new PropertySourcesPlaceholdersResolver(known.sources()),
                known.conversions(),
                context.getBeanFactory()::copyRegisteredEditorsTo,
                null,
                null);
    }

    private ConfigurationPropertySource narrowed(ConfigurationPropertySource adapted, String prefix) {
        if (!(adapted.getUnderlyingSource() instanceof PropertySource<?> source)) {
            return adapted;
        }
        Layer layer = layers.layerBehind(source.getName());
        if (layer == null) {
            return adapted;
        }
        Map<String, Object> values = new LinkedHashMap<>();
        // Through the source and not the layer, since another library may have wrapped it to decrypt.
        layer.namesWithin(prefix).forEach(name -> values.put(name, source.getProperty(name)));
        return requireNonNull(
                ConfigurationPropertySource.from(new OriginTrackedMapPropertySource(source.getName(), values, true)));
    }

    /** Checks a value against the constraints on a {@code @Value} field. */
    void validate(Field field, @Nullable Object value) {
        if (field.getDeclaredAnnotations().length > 1) {
            constraints.obtain().ifPresent(found -> found.check(field, value));
        }
    }

    private List<Validator> validators(Bindable<?> target) {
        List<Validator> validators = new ArrayList<>();
        Class<?> type = target.getType().toClass();
        if (context.containsBean(EnableConfigurationProperties.VALIDATOR_BEAN_NAME)) {
            validators.add(context.getBean(EnableConfigurationProperties.VALIDATOR_BEAN_NAME, Validator.class));
        }
        if (target.getAnnotation(Validated.class) != null) {
            constraints.obtain().ifPresent(found -> validators.add(found.validatorOf(type)));
        }
        if (Validator.class.isAssignableFrom(type)) {
            validators.add(Validator.forType(type, (bound, errors) -> ((Validator) bound).validate(bound, errors)));
        }
        return validators;
    }

    private Optional<Constraints> findConstraints() {
        return ClassUtils.isPresent("jakarta.validation.Validator", context.getClassLoader())
                ? Constraints.find(context)
                : Optional.empty();
    }

    private Setup setUp() {
        Collection<PropertySourcesPlaceholderConfigurer> configurers = context.getBeansOfType(
                        PropertySourcesPlaceholderConfigurer.class, false, false)
                .values();
        PropertySources sources = configurers.size() == 1
                ? configurers.iterator().next().getAppliedPropertySources()
                : context.getEnvironment().getPropertySources();
        return new Setup(
                sources,
                ConfigurationPropertySources.from(sources),
                conversions(),
                context.getBeanProvider(ConfigurationPropertiesBindHandlerAdvisor.class)
                        .orderedStream()
                        .toList());
    }

    private List<ConversionService> conversions() {
        String own = ConfigurableApplicationContext.CONVERSION_SERVICE_BEAN_NAME;
        if (context.containsBean(own) && context.isTypeMatch(own, ConversionService.class)) {
            return List.of(context.getBean(own, ConversionService.class));
        }
        ApplicationConversionService withBeans = new ApplicationConversionService();
        ApplicationConversionService.addBeans(
                withBeans, context.getBeanFactory(), ConfigurationPropertiesBinding.VALUE);
        ConversionService ofFactory = context.getBeanFactory().getConversionService();
        return ofFactory == null ? List.of(withBeans) : List.of(withBeans, ofFactory);
    }
}
