package io.offkv.store.postgres;

import io.offkv.kv.KvSettings;
import io.offkv.kv.spi.Store;
import io.offkv.kv.spi.StoreProvider;
import java.util.List;

/** Opens {@code postgresql://}. */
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
        return List.of(new Driver("org.postgresql.Driver", "org.postgresql:postgresql"));
    }

    @Override
    public Store open(KvSettings settings) {
        return new PostgresStore(new Options(settings));
    }
}
