package io.offkv.store.postgres;

import io.offkv.kv.KvSettings;
import io.offkv.kv.spi.Store;
import io.offkv.kv.spi.StoreProvider;
import java.util.List;

/** Opens PostgreSQL. */
public final class PostgresStoreProvider implements StoreProvider {
    @Override
    public String name() {
        return "PostgreSQL";
    }

    @Override
    public List<String> schemes() {
        return List.of("postgresql", "postgres");
    }

    @Override
    public List<Driver> drivers() {
        return List.of();
    }

    @Override
    public Store open(KvSettings settings) {
        throw new UnsupportedOperationException("PostgreSQL is not built yet");
    }
}
