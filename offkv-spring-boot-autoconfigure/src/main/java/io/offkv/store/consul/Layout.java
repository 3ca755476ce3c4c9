package io.offkv.store.consul;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.offkv.kv.spi.Prefix;
import java.net.URLEncoder;

/** Translates between keys and Consul's paths, which have the URL's prefix and no leading slash. */
final class Layout {

    private final Prefix prefix;

    Layout(String prefix) {
        this.prefix = new Prefix(prefix);
    }

    /** Empty for the root when there is no prefix. */
    String pathOf(String key) {
        return prefix.pathOf(key).substring(1);
    }

    String keyOf(String path) {
        return prefix.keyOf("/" + path);
    }

    /** What the paths of all descendants begin with. */
    static String below(String path) {
        return path.isEmpty() ? path : path + '/';
    }

    /** Empty at the top. */
    static String parent(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    static boolean isWithin(String path, String top) {
        return path.startsWith(top)
                && (path.length() == top.length() || top.isEmpty() || path.charAt(top.length()) == '/');
    }

    /** Consul stores any path, but refuses a URL with an invisible character, such as a no-break space. */
    static boolean fitsUrl(String path) {
        return partThatFitsUrl(path).length() == path.length();
    }

    static String partThatFitsUrl(String path) {
        for (int i = 0; i < path.length(); i++) {
            char c = path.charAt(i);
            if (c > '~'
                    && (Character.isSpaceChar(c)
                            || Character.getType(c) == Character.FORMAT
                            || !Character.isDefined(c))) {
                return path.substring(0, i);
            }
        }
        return path;
    }

    static String inUrl(String path) {
        return URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
    }
}
