package io.offkv.discovery;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.regex.Pattern;

/** Checks hosts and ports by their text alone. Nothing is resolved. */
final class Addresses {

    private static final Pattern HOST = Pattern.compile("[\\w.-]{1,253}|\\[[\\w:.%]{2,80}]");
    private static final Pattern PORT = Pattern.compile("[0-9]{1,5}");

    private Addresses() {}

    /** The host as it stands in a URL, so an IPv6 address gets brackets. */
    static String host(String text) {
        String host = text.strip();
        if (host.contains(":") && !host.startsWith("[")) {
            host = "[" + host + "]";
        }
        if (!HOST.matcher(host).matches() || !fitsUrl(host)) {
            throw new InvalidRecordException("the address must be a host name or IP address, with no scheme or port");
        }
        return host;
    }

    static int port(String text) {
        String digits = text.strip();
        int port = PORT.matcher(digits).matches() ? Integer.parseInt(digits) : 0;
        if (port < 1 || port > 65_535) {
            throw new InvalidRecordException("the port must be a whole number from 1 to 65535");
        }
        return port;
    }

    private static boolean fitsUrl(String host) {
        try {
            return new URI("http://" + host).isAbsolute();
        } catch (URISyntaxException e) {
            return false;
        }
    }
}
