package io.offkv.config;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.env.PropertySourceInfo;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.StandardEnvironment;

/**
 * Shows a version in the environment, as one property source for each layer. The sources hold no values themselves, so
 * one write swaps all layers, a wrapper around them stays valid, and a thread can try a version that no other sees.
 */
final class StoreSources {

    static final String NAME_PREFIX = "offkv:";

    private final List<String> names;
    private final Reads reads;

    @SuppressWarnings("ThreadLocalUsage") // Each app in a JVM has its own.
    private final ThreadLocal<@Nullable Version> onTrial = new ThreadLocal<>();

    private volatile ConfigurableEnvironment environment;
    private volatile Version running;
    private boolean reindexDue;

    StoreSources(ConfigurableEnvironment environment, Layout layout, Version first, Reads reads) {
        this.environment = environment;
        MutablePropertySources sources = environment.getPropertySources();
        this.names = layout.places().stream()
                .map(place -> NAME_PREFIX + place.name())
                .toList();
        this.reads = reads;
        this.running = first;
        String above = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
        for (int i = 0; i < names.size(); i++) {
            if (sources.contains(above)) {
                sources.addAfter(above, new LayerSource(i));
            } else {
                sources.addLast(new LayerSource(i));
            }
            above = names.get(i);
        }
    }

    /** Boot copies the sources into a new environment if a property changes the kind of web application. */
    void moveTo(ConfigurableEnvironment actual) {
        environment = actual;
    }

    Version running() {
        return running;
    }

    /** The layer that this thread sees behind the source of this name, if that is a layer's. */
    @Nullable
    Layer layerBehind(String sourceName) {
        int index = names.indexOf(sourceName);
        return index < 0 ? null : visible(index);
    }

    private Layer visible(int index) {
        Version tried = onTrial.get();
        return (tried == null ? running : tried).layers().get(index);
    }

    /** Does some work, for which the environment shows this version. */
    <T> T seeing(Version version, Supplier<T> work) {
        Version outer = onTrial.get();
        onTrial.set(version);
        try {
            return work.get();
        } finally {
            onTrial.set(outer);
        }
    }

    void swap(Version next) {
        running = next;
        MutablePropertySources sources = environment.getPropertySources();
        for (int i = 0; i < names.size(); i++) {
            // Boot keeps its index of names for as long as it sees the same source object.
            if (sources.get(names.get(i)) instanceof LayerSource source
                    && !source.isIndexed(next.layers().get(i))) {
                sources.replace(names.get(i), new LayerSource(i));
                reindexDue = true;
            }
        }
    }

    /** Has Boot index the layers whose names changed now, so that no thread of the app waits for it later. */
    void reindex() {
        if (reindexDue) {
            reindexDue = false;
            environment.containsProperty("offkv.config.in-no-layer");
        }
    }

    private final class LayerSource extends EnumerablePropertySource<Object>
            implements OriginLookup<String>, PropertySourceInfo {

        private final int index;
        private final Layer.NameList indexed;

        LayerSource(int index) {
            super(names.get(index));
            this.index = index;
            this.indexed = running.layers().get(index).nameList();
        }

        boolean isIndexed(Layer layer) {
            return layer.nameList().equals(indexed);
        }

        @Override
        public @Nullable Object getProperty(String name) {
            // Every read that the store could answer passes the top layer.
            if (index == 0) {
                reads.record(name);
            }
            Property property = find(name);
            return property == null ? null : property.value();
        }

        private @Nullable Property find(String name) {
            Layer layer = visible(index);
            Property exact = layer.get(name);
            return exact != null || isIndexed(layer) ? exact : layer.getRelaxed(name);
        }

        @Override
        public boolean containsProperty(String name) {
            return getProperty(name) != null;
        }

        @Override
        public String[] getPropertyNames() {
            reads.recordListing();
            return running.layers().get(index).names();
        }

        @Override
        public @Nullable Origin getOrigin(String name) {
            return find(name);
        }

        /** To Boot this means that the names are fixed. Behind a wrapper they are not, as it cannot be replaced. */
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean isImmutable() {
            return environment.getPropertySources().get(getName()) == this;
        }
    }
}
