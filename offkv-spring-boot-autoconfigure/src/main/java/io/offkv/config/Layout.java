package io.offkv.config;

import io.offkv.config.ConfigSettings.Format;
import io.offkv.config.ConfigStatus.HeldBack;
import io.offkv.kv.Keys;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Where an app's configuration lies in the store.
 *
 * @param places highest first
 */
record Layout(List<Place> places) {

    private static final String ROOT = "/config/";

    /**
     * Where one layer lies.
     *
     * @param documents the keys of its documents, lowest first; none if each key below {@code name} is a property
     */
    record Place(String name, List<String> documents) {

        boolean holds(String key) {
            return documents.isEmpty()
                    ? key.length() > name.length() && Keys.isWithin(key, name)
                    : documents.contains(key);
        }

        String propertyName(String key) {
            return key.substring(name.length() + 1).replace('/', '.');
        }
    }

    static Layout of(ConfigurableEnvironment environment, Format format) {
        Set<String> bases = new LinkedHashSet<>();
        String app = environment.getProperty("spring.application.name", "").strip();
        if (!app.isEmpty()) {
            bases.add(ROOT + (app.startsWith("/") ? app.substring(1) : app));
        }
        bases.add(ROOT + "application");
        bases.addAll(Imports.in(environment));
        String[] active = environment.getActiveProfiles();
        String[] profiles = active.length > 0 ? active : environment.getDefaultProfiles();
        Map<String, Place> places = new LinkedHashMap<>();
        for (String base : bases) {
            for (int i = profiles.length - 1; i >= 0; i--) {
                String name = base + "," + profiles[i];
                places.putIfAbsent(name, place(format, name, List.of(name, base + "-" + profiles[i])));
            }
            places.putIfAbsent(base, place(format, base, List.of(base)));
        }
        return new Layout(List.copyOf(places.values()));
    }

    private static Place place(Format format, String name, List<String> fileStems) {
        return new Place(
                Keys.check(name),
                switch (format) {
                    case KEY_VALUE -> List.of();
                    case YAML, PROPERTIES -> List.of(name + "/data");
                    case FILES ->
                        fileStems.stream()
                                .flatMap(stem -> Stream.of(stem + ".yaml", stem + ".yml", stem + ".properties"))
                                .toList();
                });
    }

    /** The tops of the subtrees to watch. */
    List<String> keys() {
        return places.stream()
                .flatMap(place -> place.documents.isEmpty() ? Stream.of(place.name) : place.documents.stream())
                .toList();
    }

    /** The highest layer that takes something from this key. */
    @Nullable
    Place placeOf(String key) {
        for (Place place : places) {
            if (place.holds(key)) {
                return place;
            }
        }
        return null;
    }

    /** Blames the refusal's own key, or else the last of those that were refused. */
    HeldBack describe(Refusal refusal, Collection<String> keys) {
        String key = refusal.key() != null ? refusal.key() : Collections.max(keys);
        Place place = placeOf(key);
        return new HeldBack(key, place == null ? key : place.name, refusal.reason());
    }

    /** Whether a change of this key might change one of these folded names, or something below one. */
    boolean mayChange(String key, Set<String> names) {
        return !names.isEmpty()
                && places.stream()
                        .filter(place -> place.holds(key))
                        .anyMatch(
                                place -> !place.documents.isEmpty() || Names.isCovered(place.propertyName(key), names));
    }
}
