package io.offkv.store.etcd;

import io.offkv.kv.KvSettings;
import io.offkv.kv.spi.Store;
import io.offkv.kv.spi.StoreProvider;
import java.util.List;

/** Opens etcd. */
public final class EtcdStoreProvider implements StoreProvider {
    @Override
    public String name() {
        return "etcd";
    }

    @Override
    public List<String> schemes() {
        return List.of("etcd");
    }

    @Override
    public List<Driver> drivers() {
        return List.of();
    }

    @Override
    public Store open(KvSettings settings) {
        throw new UnsupportedOperationException("etcd is not built yet");
    }
}
