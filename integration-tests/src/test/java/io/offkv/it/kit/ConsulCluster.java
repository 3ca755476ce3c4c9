package io.offkv.it.kit;

import org.junit.jupiter.api.Assumptions;

/** Not built yet. */
public final class ConsulCluster {
    private ConsulCluster() {}

    public static Cluster start(int size) {
        return Assumptions.abort("Consul is not built yet");
    }
}
