package io.offkv.discovery;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.springframework.cloud.client.ServiceInstance;

/** The instances of one service, and those that an outage may have taken away. Not thread-safe. */
final class Service {

    private final Map<String, ServiceInstance> registered = new TreeMap<>();
    private final Set<String> resting = new HashSet<>();

    /** Listed when the store was lost, and not registered anew since. */
    private Map<String, ServiceInstance> remembered = new TreeMap<>();

    private int listedBeforeOutage;

    /** A registration that is {@code fresh} was made under a live lease, so if it goes again it was meant to. */
    void put(String key, ServiceInstance instance, boolean fresh) {
        registered.put(key, instance);
        if (InstanceStatus.isUp(instance)) {
            resting.remove(key);
        } else {
            resting.add(key);
        }
        if (fresh || resting.contains(key)) {
            remembered.remove(key);
        }
    }

    void remove(String key) {
        registered.remove(key);
        resting.remove(key);
    }

    void remember() {
        remembered = new TreeMap<>(serving());
        listedBeforeOutage = remembered.size();
    }

    void forget() {
        remembered.clear();
        listedBeforeOutage = 0;
    }

    boolean isEmpty() {
        return registered.isEmpty() && remembered.isEmpty();
    }

    List<ServiceInstance> listed() {
        return List.copyOf(serving().values());
    }

    /**
     * A key that went may belong to an instance that is about to register again, or to one that stopped. While half are
     * there they can carry the load, and no request need be risked on the others.
     */
    private Map<String, ServiceInstance> serving() {
        boolean tooFew = registered.size() * 2 < listedBeforeOutage;
        if (!tooFew && resting.isEmpty()) {
            return registered;
        }
        Map<String, ServiceInstance> serving = new TreeMap<>(registered);
        resting.forEach(serving::remove);
        if (tooFew) {
            remembered.forEach(serving::putIfAbsent);
        }
        return serving;
    }
}
