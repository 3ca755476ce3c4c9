package io.offkv.config;

import io.offkv.config.Layout.Place;
import io.offkv.kv.Entry;
import io.offkv.kv.Keys;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePMap;
import org.springframework.core.env.Environment;

/** Makes versions from the store's keys, or throws a {@link Refusal}. */
final class Versions {

    /**
     * A property that differs in some layer.
     *
     * @param addedOrRemoved if so, it can change which layer gives a list, even while a higher layer hides it
     */
    record Touch(String name, String key, boolean addedOrRemoved) {}

    /** The way from one version to the next. */
    record Step(Version from, Version to, List<Touch> touches) {

        Step reversed() {
            return new Step(to, from, touches);
        }
    }

    private final List<Place> places;
    private final ConfigSettings settings;
    private final Documents documents;

    Versions(Layout layout, ConfigSettings settings, Environment environment) {
        this.places = layout.places();
        this.settings = settings;
        this.documents = new Documents(settings, environment);
    }

    Version of(NavigableMap<String, Entry> entries) {
        checkCount(entries.size(), "keys");
        List<Layer> layers = new ArrayList<>();
        List<Long> digests = new ArrayList<>();
        for (Place place : places) {
            List<Entry> own = entriesOf(place, entries);
            List<Property> properties = new ArrayList<>();
            long digest = 0;
            for (Entry entry : own) {
                digest += Version.hash(checkSize(entry));
                Property property = place.documents().isEmpty() ? property(place, entries, entry) : null;
                if (property != null) {
                    properties.add(property);
                }
            }
            layers.add(Layer.of(place.documents().isEmpty() ? properties : documents.read(own)));
            digests.add(digest);
        }
        return version(TreePMap.fromSortedMap(entries), layers, digests);
    }

    /** Takes these keys as they are in {@code latest}, and leaves all others as they are. */
    Step next(Version from, Set<String> keys, Map<String, Entry> latest) {
        TreePMap<String, Entry> entries = from.entries();
        for (String key : keys) {
            Entry entry = latest.get(key);
            entries = entry == null ? entries.minus(key) : entries.plus(key, entry);
        }
        checkCount(entries.size(), "keys");
        List<Layer> layers = new ArrayList<>(from.layers());
        List<Long> digests = new ArrayList<>(from.digests());
        List<Touch> touches = new ArrayList<>();
        for (int i = 0; i < places.size(); i++) {
            Place place = places.get(i);
            List<String> own = keys.stream().filter(place::holds).toList();
            if (own.isEmpty()) {
                continue;
            }
            for (String key : own) {
                long change = Version.hash(checkSize(entries.get(key)))
                        - Version.hash(from.entries().get(key));
                digests.set(i, digests.get(i) + change);
            }
            layers.set(
                    i,
                    place.documents().isEmpty()
                            ? withKeys(layers.get(i), place, own, entries, touches)
                            : withDocuments(layers.get(i), place, own, entries, touches));
        }
        return new Step(from, version(entries, layers, digests), touches);
    }

    private static Layer withKeys(
            Layer before, Place place, List<String> keys, NavigableMap<String, Entry> entries, List<Touch> touches) {
        Layer layer = before;
        Map<String, String> keysByName = new LinkedHashMap<>();
        Set<String> done = new HashSet<>();
        for (String changed : keys) {
            // An ancestor may have become a folder, or ceased to be one.
            for (String key = changed; place.holds(key) && done.add(key); key = Keys.parent(key)) {
                String name = place.propertyName(key);
                layer = layer.with(name, key, property(place, entries, entries.get(key)));
                keysByName.putIfAbsent(name, changed);
            }
        }
        for (Map.Entry<String, String> name : keysByName.entrySet()) {
            compare(before, layer, name.getKey(), List.of(name.getValue()), touches);
        }
        return layer;
    }

    private Layer withDocuments(
            Layer before, Place place, List<String> keys, Map<String, Entry> entries, List<Touch> touches) {
        Layer layer = Layer.of(documents.read(documentsOf(place, entries))).following(before);
        for (String name : layer.names()) {
            compare(before, layer, name, keys, touches);
        }
        for (String name : before.names()) {
            if (layer.get(name) == null) {
                compare(before, layer, name, keys, touches);
            }
        }
        return layer;
    }

    private static void compare(Layer before, Layer after, String name, List<String> changedKeys, List<Touch> touches) {
        Property old = before.get(name);
        Property now = after.get(name);
        if (!Objects.deepEquals(old == null ? null : old.value(), now == null ? null : now.value())) {
            String key = now != null && changedKeys.contains(now.key()) ? now.key() : changedKeys.get(0);
            touches.add(new Touch(name, key, old == null || now == null));
        }
    }

    private static @Nullable Property property(
            Place place, NavigableMap<String, Entry> entries, @Nullable Entry entry) {
        return entry == null
                        || Version.isFolder(entries, entry)
                        || (entry.size() == 0 && EmptyFolders.isBoundByBootItself(place.propertyName(entry.key())))
                ? null
                : new Property(place.propertyName(entry.key()), Property.valueOf(entry.text()), entry.key(), null, 0);
    }

    private static List<Entry> entriesOf(Place place, NavigableMap<String, Entry> entries) {
        return place.documents().isEmpty()
                ? List.copyOf(Keys.below(entries, place.name()).values())
                : documentsOf(place, entries);
    }

    private static List<Entry> documentsOf(Place place, Map<String, Entry> entries) {
        return place.documents().stream()
                .map(entries::get)
                .filter(Objects::nonNull)
                .toList();
    }

    private Version version(TreePMap<String, Entry> entries, List<Layer> layers, List<Long> digests) {
        checkCount(layers.stream().mapToInt(Layer::size).sum(), "properties");
        return new Version(entries, List.copyOf(layers), List.copyOf(digests));
    }

    private void checkCount(int count, String what) {
        if (count > settings.maxKeys()) {
            throw new Refusal(
                    null,
                    "there would be more than " + settings.maxKeys() + " " + what + " (offkv.config.max-keys)",
                    Set.of(Names.ALL));
        }
    }

    private @Nullable Entry checkSize(@Nullable Entry entry) {
        long limit = settings.maxDocumentSize().toBytes();
        if (entry != null && entry.size() > limit) {
            throw new Refusal(
                    entry.key(), "it is larger than " + limit + " bytes (offkv.config.max-document-size)", Set.of());
        }
        return entry;
    }
}
