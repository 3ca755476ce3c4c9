package io.offkv.discovery;

import io.offkv.kv.InvalidKeyException;
import io.offkv.kv.Keys;

/** Where instances are kept. */
final class ServiceKeys {

    static final String ROOT = "/services";

    private ServiceKeys() {}

    static String service(String name) {
        return child(ROOT, "service name", name);
    }

    static String instance(String name, String id) {
        return child(service(name), "instance id", id);
    }

    static boolean isInstance(String key) {
        return Keys.parent(Keys.parent(key)).equals(ROOT);
    }

    static String serviceOf(String instanceKey) {
        return Keys.name(Keys.parent(instanceKey));
    }

    private static String child(String parent, String what, String segment) {
        String key = Keys.check(Keys.child(parent, segment));
        if (!Keys.parent(key).equals(parent)) {
            throw new InvalidKeyException("The " + what + " \"" + segment + "\" must not contain /");
        }
        return key;
    }
}
