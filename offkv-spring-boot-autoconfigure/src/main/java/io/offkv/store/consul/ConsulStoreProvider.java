package io.offkv.store.consul;

import io.offkv.kv.KvSettings;
import io.offkv.kv.spi.Store;
import io.offkv.kv.spi.StoreProvider;
import java.util.List;

/** Opens Consul. */
public final class ConsulStoreProvider implements StoreProvider {
    @Override
    public String name() {
        return "Consul";
    }

    @Override
    public List<String> schemes() {
        return List.of("consul");
    }

    @Override
    public List<Driver> drivers() {
        return List.of();
    }

    @Override
    public Store open(KvSettings settings) {
        throw new UnsupportedOperationException("Consul is not built yet");
    }
}
