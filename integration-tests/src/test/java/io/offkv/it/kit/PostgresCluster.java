package io.offkv.it.kit;

import org.junit.jupiter.api.Assumptions;

/** Not built yet. */
public final class PostgresCluster {
    private PostgresCluster() {}

    public static Cluster start(int size) {
        return Assumptions.abort("Postgres is not built yet");
    }
}
