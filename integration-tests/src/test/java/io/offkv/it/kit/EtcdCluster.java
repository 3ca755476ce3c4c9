package io.offkv.it.kit;

import org.junit.jupiter.api.Assumptions;

/** Not built yet. */
public final class EtcdCluster {
    private EtcdCluster() {}

    public static Cluster start(int size) {
        return Assumptions.abort("Etcd is not built yet");
    }
}
