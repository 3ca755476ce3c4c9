package io.offkv.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.offkv.config.ConfigSettings.Format;
import io.offkv.kv.Entry;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;

/** Turns a layer's YAML and properties documents into one set of properties. */
final class Documents {

    private static final Pattern PLACE_IN_TEXT = Pattern.compile("(?m)^ in '[^']*', (line \\d+, column \\d+):");
    private static final Pattern ANCHOR = Pattern.compile("&\\S");
    private static final Pattern FIRST_INDEX = Pattern.compile("\\[\\d+]");

    private final Format format;
    private final int maxKeys;
    private final Environment environment;

    Documents(ConfigSettings settings, Environment environment) {
        this.format = settings.format();
        this.maxKeys = settings.maxKeys();
        this.environment = environment;
    }

    /** The properties of the active documents. A later one wins, and replaces a list as a whole. */
    Collection<Property> read(List<Entry> entries) {
        Map<String, Property> merged = new HashMap<>();
        int position = 0;
        for (Entry entry : entries) {
            for (PropertySource<?> document : parse(entry)) {
                if (isActive(entry.key(), document)) {
                    String[] names = ((EnumerablePropertySource<?>) document).getPropertyNames();
                    dropReplacedLists(merged, names);
                    // Boot lists a higher source's map entries first.
                    position -= names.length;
                    add(merged, entry.key(), document, names, position);
                }
            }
        }
        return merged.values();
    }

    private static void add(
            Map<String, Property> merged, String key, PropertySource<?> document, String[] names, int position) {
        for (int i = 0; i < names.length; i++) {
            Object value = document.getProperty(names[i]);
            if (value != null) {
                TextResourceOrigin.Location location =
                        OriginLookup.getOrigin(document, names[i]) instanceof TextResourceOrigin origin
                                ? origin.getLocation()
                                : null;
                merged.put(names[i], new Property(names[i], value, key, location, position + i));
            }
        }
    }

    private static void dropReplacedLists(Map<String, Property> earlier, String[] laterNames) {
        if (earlier.isEmpty()) {
            return;
        }
        Set<String> replaced = new HashSet<>();
        for (String name : laterNames) {
            int list = name.indexOf("[0]");
            replaced.add(Names.fold(list < 0 ? name : name.substring(0, list)));
        }
        earlier.keySet().removeIf(name -> {
            Matcher index = FIRST_INDEX.matcher(name);
            return replaced.contains(Names.fold(index.find() ? name.substring(0, index.start()) : name));
        });
    }

    private List<PropertySource<?>> parse(Entry entry) {
        boolean yaml =
                format == Format.YAML || (format == Format.FILES && !entry.key().endsWith(".properties"));
        String text = text(entry);
        Resource resource = new ByteArrayResource(text.getBytes(UTF_8));
        try {
            if (yaml && ANCHOR.matcher(text).find() && YamlAliases.expandPast(text, maxKeys)) {
                throw new Refusal(
                        entry.key(),
                        "it expands to more than " + maxKeys + " properties (offkv.config.max-keys)",
                        Set.of());
            }
            return yaml
                    ? new YamlPropertySourceLoader().load(entry.key(), resource)
                    : new PropertiesPropertySourceLoader().load(entry.key(), resource, UTF_8);
        } catch (Refusal refusal) {
            throw refusal;
        } catch (IOException | RuntimeException | StackOverflowError e) {
            String place = PLACE_IN_TEXT
                    .matcher(String.valueOf(e.getMessage()))
                    .results()
                    .map(match -> " at " + match.group(1))
                    .reduce("", (context, problem) -> problem);
            throw new Refusal(
                    entry.key(), "it is not a valid " + (yaml ? "YAML" : "properties") + " document" + place, Set.of());
        }
    }

    private static String text(Entry entry) {
        String text = entry.text();
        // Other encodings decode to replacement characters, or in the case of UTF-16 to NULs.
        if (text.indexOf('\uFFFD') >= 0 || text.indexOf('\0') >= 0) {
            throw new Refusal(entry.key(), "it is not UTF-8 text", Set.of());
        }
        return Property.withoutByteOrderMark(text);
    }

    private boolean isActive(String key, PropertySource<?> document) {
        if (Stream.of(((EnumerablePropertySource<?>) document).getPropertyNames())
                .noneMatch(name -> name.startsWith("spring."))) {
            return true;
        }
        Binder binder = new Binder(ConfigurationPropertySources.from(document));
        try {
            // Data from before Boot 2.4 ties a document to a profile with spring.profiles.
            String[] profiles = binder.bind("spring.config.activate.on-profile", String[].class)
                    .orElseGet(
                            () -> binder.bind("spring.profiles", String[].class).orElse(new String[0]));
            CloudPlatform platform = binder.bind("spring.config.activate.on-cloud-platform", CloudPlatform.class)
                    .orElse(null);
            return (profiles.length == 0 || environment.matchesProfiles(profiles))
                    && (platform == null
                            || platform
                                    == Objects.requireNonNullElse(
                                            CloudPlatform.getActive(environment), CloudPlatform.NONE));
        } catch (RuntimeException e) {
            throw new Refusal(key, "spring.config.activate is malformed", Set.of());
        }
    }
}
