package io.offkv.kv.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.Keys;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * {@code scheme://user:password@host:port,host:port/path?name=value}, percent-decoded. A mistyped URL can put a secret
 * anywhere, so errors describe the fault and do not quote it.
 */
public final class StoreUrl {

    /** An IPv6 host keeps its brackets. */
    public record Address(String host, int port) {
        @Override
        public String toString() {
            return port == NO_PORT ? host : host + ":" + port;
        }
    }

    private static final int NO_PORT = -1;
    private static final int MAX_LENGTH = 8192;
    private static final int MAX_PREFIX_BYTES = 256;
    private static final Pattern SHAPE = Pattern.compile(
            "(?:jdbc:)?([a-z][a-z0-9+.-]{0,31})://(?:([^/?]*)@)?([^/?]*)([^?]*)(?:\\?(.*))?", Pattern.CASE_INSENSITIVE);
    private static final Pattern ADDRESS = Pattern.compile("([\\w.-]+|\\[[0-9a-fA-F:.]+])(?::(\\d{1,5}))?");

    /** An @ in any option but the user and the password, where pasted JDBC URLs often have one. */
    private static final Pattern STRAY_AT =
            Pattern.compile("(?:^|&)(?!user=|password=)[^&@]*+@", Pattern.CASE_INSENSITIVE);

    private static final Pattern OPTION_NAME = Pattern.compile("[A-Za-z][\\w.-]{0,63}");

    private final String scheme;
    private final List<Address> addresses;
    private final String path;
    private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final @Nullable String username;
    private final @Nullable String password;
    private final @Nullable String token;

    private StoreUrl(Matcher parts) {
        scheme = parts.group(1).toLowerCase(Locale.ROOT);
        if (parts.group(4).contains("@")) {
            throw invalid("has an @ after a /. In a password write / as %2F, and in a path write @ as %40");
        }
        // Then what looks like a host, a path and options may be the pieces of a password.
        if (parts.group(5) != null && STRAY_AT.matcher(parts.group(5)).find()) {
            throw invalid("has an @ after a ?. In a password write ? as %3F, and in an option write @ as %40");
        }
        addresses = Arrays.stream(parts.group(3).split(",", -1))
                .map(StoreUrl::address)
                .toList();
        path = withoutTrailingSlash(decode(parts.group(4).strip()));
        if (parts.group(5) != null) {
            Arrays.stream(parts.group(5).split("&"))
                    .filter(pair -> !pair.isBlank())
                    .forEach(this::addOption);
        }
        if (parts.group(2) != null) {
            String[] credentials = parts.group(2).split(":", 2);
            if (!credentials[0].isBlank()) {
                addOption("user", credentials[0].strip());
            }
            if (credentials.length == 2) {
                addOption("password", credentials[1]);
            }
        }
        username = options.remove("user");
        password = options.remove("password");
        token = options.remove("token");
    }

    public static StoreUrl parse(String url) {
        if (url.length() > MAX_LENGTH) {
            throw invalid("is longer than " + MAX_LENGTH + " characters");
        }
        Matcher parts = SHAPE.matcher(url.strip());
        if (!parts.matches()) {
            throw invalid("must be one line, without quotes, of the form scheme://host:port/prefix");
        }
        if (url.contains("#")) {
            throw invalid("has a #. Write it as %23, or remove it if it starts a comment");
        }
        return new StoreUrl(parts);
    }

    public String scheme() {
        return scheme;
    }

    /** At least one. */
    public List<Address> addresses(int defaultPort) {
        return addresses.stream()
                .map(address -> address.port == NO_PORT ? new Address(address.host, defaultPort) : address)
                .toList();
    }

    /** Empty, or with a leading and no trailing slash. */
    public String path() {
        return path;
    }

    /** The path, checked for use in front of keys. */
    public String prefix() {
        return prefixOf(path);
    }

    /** Checks a prefix that was given some other way. The result is empty or a valid key. */
    public static String prefixOf(String text) {
        String prefix = withoutTrailingSlash(text.startsWith("/") ? text : "/" + text);
        if (!prefix.isEmpty() && (prefix.equals(Keys.ROOT) || !Keys.isValid(prefix))) {
            throw invalid("has a prefix that is no valid key: look for //, . or .. segments and control characters");
        }
        if (prefix.getBytes(UTF_8).length > MAX_PREFIX_BYTES) {
            throw invalid("has a prefix of more than " + MAX_PREFIX_BYTES + " bytes");
        }
        return prefix;
    }

    /** All but the credentials. Names are looked up in any letter case. */
    public Map<String, String> options() {
        return Collections.unmodifiableMap(options);
    }

    /** Refuses every option but these, so that a typo is not silently ignored. */
    public void allowOptions(String... known) {
        for (String name : options.keySet()) {
            if (Arrays.stream(known).noneMatch(name::equalsIgnoreCase)) {
                throw invalid("has the option \"" + name + "\", but " + scheme + ":// takes "
                        + (known.length == 0 ? "none" : "only " + String.join(", ", known)));
            }
        }
    }

    public @Nullable String username() {
        return username;
    }

    public @Nullable String password() {
        return password;
    }

    public @Nullable String token() {
        return token;
    }

    private void addOption(String pair) {
        String[] sides = pair.split("=", 2);
        if (sides.length < 2 || !OPTION_NAME.matcher(sides[0].strip()).matches()) {
            throw invalid("has an option that is not name=value. In a password write ? as %3F and & as %26");
        }
        addOption(sides[0].strip(), sides[1].strip());
    }

    private void addOption(String name, String encodedValue) {
        if (options.put(name, decode(encodedValue)) != null) {
            throw invalid("gives \"" + name + "\" twice");
        }
    }

    private static Address address(String text) {
        Matcher parts = ADDRESS.matcher(text.strip());
        if (!parts.matches()) {
            throw invalid("has an address that is not host or host:port. Separate addresses with commas, give the "
                    + "scheme only once, and percent-encode a / or ? in a password");
        }
        int port = parts.group(2) == null ? NO_PORT : Integer.parseInt(parts.group(2));
        if (port == 0 || port > 65535) {
            throw invalid("has a port outside 1 to 65535");
        }
        return new Address(parts.group(1).toLowerCase(Locale.ROOT), port);
    }

    private static String withoutTrailingSlash(String text) {
        return text.endsWith("/") ? text.substring(0, text.length() - 1) : text;
    }

    private static String decode(String text) {
        try {
            // A plus means a space only in forms.
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException quotesTheText) {
            throw invalid("has a % that two hex digits do not follow. Write a literal % as %25");
        }
    }

    private static InvalidSettingsException invalid(String fault) {
        return new InvalidSettingsException("The store's URL " + fault);
    }

    /** Without credentials, or any option but the prefix: that is part of which tree the URL names. */
    @Override
    public String toString() {
        String tree = options.containsKey("prefix") ? path + "?prefix=" + options.get("prefix") : path;
        return addresses.stream().map(Address::toString).collect(Collectors.joining(",", scheme + "://", tree));
    }
}
