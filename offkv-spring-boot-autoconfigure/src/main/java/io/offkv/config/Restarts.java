package io.offkv.config;

import io.offkv.config.ConfigStatus.NeedsRestart;
import io.offkv.config.OffkvConfigChangedEvent.Values;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the changed properties of which some bean still has the old value, until they are changed back. */
final class Restarts {

    private static final Logger log = LoggerFactory.getLogger(Restarts.class);

    private final Reads reads;
    private final Map<NeedsRestart, Optional<String>> valuesInUse = new LinkedHashMap<>();

    Restarts(Reads reads) {
        this.reads = reads;
    }

    void note(Map<String, Values> changes) {
        changes.forEach((name, values) -> {
            Set<String> beans = new TreeSet<>();
            for (Dependent reader : reads.readersOf(name)) {
                beans.addAll(reader.leftStale(name));
                // Spring keeps no record of who used a bean through SpEL.
                if (reader instanceof PropertiesBean && !reader.changesBean()) {
                    reads.followersOf(reader.bean).forEach(follower -> beans.add(follower.bean));
                }
            }
            for (String bean : beans) {
                NeedsRestart need = new NeedsRestart(name, Proxies.nameOf(bean));
                Optional<String> inUse = valuesInUse.putIfAbsent(need, Optional.ofNullable(values.oldValue()));
                if (inUse == null) {
                    log.warn("{} has changed, but {} keeps the old value until a restart", name, need.bean());
                } else if (inUse.equals(Optional.ofNullable(values.newValue()))) {
                    valuesInUse.remove(need);
                }
            }
        });
    }

    List<NeedsRestart> list() {
        return List.copyOf(valuesInUse.keySet());
    }
}
