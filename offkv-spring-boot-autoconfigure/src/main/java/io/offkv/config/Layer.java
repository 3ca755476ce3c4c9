package io.offkv.config;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.TreePMap;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** The properties of one layer. Immutable: a change makes a new one, in time that hardly depends on the size. */
final class Layer {

    /** Sorts before any character of a name or key. */
    private static final char END = '\0';

    /** Every property by folded name, name and key. Two keys, such as a/b and a.b, can give one name. */
    private final TreePMap<String, Property> sorted;

    /** With {@code recent} over it, a look-up by name that is as quick as a hash map's. */
    private final Map<String, Property> base;

    private final PMap<String, Optional<Property>> recent;
    private final NameList names;

    /** Shared by successive layers for as long as only values change. */
    static final class NameList {
        private volatile String @Nullable [] array;
    }

    private Layer(
            TreePMap<String, Property> sorted,
            Map<String, Property> base,
            PMap<String, Optional<Property>> recent,
            NameList names) {
        this.sorted = sorted;
        this.base = base;
        this.recent = recent;
        this.names = names;
    }

    static Layer of(Collection<Property> properties) {
        TreeMap<String, Property> sorted = new TreeMap<>();
        for (Property property : properties) {
            String folded = Names.fold(property.name());
            if (!Names.isLocalOnly(folded)) {
                sorted.put(slot(folded, property.name(), property.key()), property);
            }
        }
        return compact(TreePMap.fromSortedMap(sorted), new NameList());
    }

    private static Layer compact(TreePMap<String, Property> sorted, NameList names) {
        Map<String, Property> base = new HashMap<>();
        sorted.values().forEach(property -> base.putIfAbsent(property.name(), property));
        return new Layer(sorted, base, HashTreePMap.empty(), names);
    }

    private static String slot(String folded, String name, String key) {
        return folded + END + name + END + key;
    }

    /** This layer with what one key gives: a property, or none. */
    Layer with(String name, String key, @Nullable Property property) {
        String folded = Names.fold(name);
        String slot = slot(folded, name, key);
        if (Names.isLocalOnly(folded) || Objects.equals(sorted.get(slot), property)) {
            return this;
        }
        TreePMap<String, Property> next = property == null ? sorted.minus(slot) : sorted.plus(slot, property);
        Optional<Property> winner = Optional.ofNullable(next.ceilingEntry(slot(folded, name, "")))
                .map(Map.Entry::getValue)
                .filter(first -> first.name().equals(name));
        NameList nextNames = winner.isPresent() == (get(name) != null) ? names : new NameList();
        return recent.size() > 64 + base.size() / 2
                ? compact(next, nextNames)
                : new Layer(next, base, recent.plus(name, winner), nextNames);
    }

    /** This layer as the successor of another. */
    Layer following(Layer before) {
        return Arrays.equals(names(), before.names()) ? new Layer(sorted, base, recent, before.names) : this;
    }

    @Nullable
    Property get(String name) {
        Optional<Property> changed = recent.isEmpty() ? null : recent.get(name);
        return changed == null ? base.get(name) : changed.orElse(null);
    }

    /** As Boot matches: a name in canonical form finds any other spelling. */
    @Nullable
    Property getRelaxed(String name) {
        ConfigurationPropertyName wanted = ConfigurationPropertyName.ofIfValid(name);
        String folded = Names.fold(name);
        return wanted == null
                ? null
                : sorted.subMap(folded + END, folded + (char) (END + 1)).values().stream()
                        .filter(property -> wanted.equals(ConfigurationPropertyName.adapt(property.name(), '.')))
                        .findFirst()
                        .orElse(null);
    }

    /** The names at and below a prefix, as written. */
    List<String> namesWithin(String prefix) {
        String folded = Names.fold(prefix);
        // '/' is the character after '.'.
        return namesOf(folded.isEmpty() ? sorted : sorted.subMap(folded + END, folded + '/'));
    }

    /** The same array each time, which Boot takes as a sign that its index is up to date. */
    String[] names() {
        String[] array = names.array;
        if (array == null) {
            array = namesOf(sorted).toArray(String[]::new);
            names.array = array;
        }
        return array;
    }

    private static List<String> namesOf(Map<String, Property> properties) {
        return properties.values().stream()
                .sorted(Comparator.comparingInt(Property::position))
                .map(Property::name)
                .distinct()
                .toList();
    }

    NameList nameList() {
        return names;
    }

    int size() {
        return sorted.size();
    }
}
