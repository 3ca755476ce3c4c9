package io.offkv.store.zookeeper;

import io.offkv.kv.KvSettings;
import io.offkv.kv.spi.Store;
import io.offkv.kv.spi.StoreProvider;
import java.util.List;

/** Opens ZooKeeper. */
public final class ZooKeeperStoreProvider implements StoreProvider {
    @Override
    public String name() {
        return "ZooKeeper";
    }

    @Override
    public List<String> schemes() {
        return List.of("zk", "zookeeper");
    }

    @Override
    public List<Driver> drivers() {
        return List.of();
    }

    @Override
    public Store open(KvSettings settings) {
        throw new UnsupportedOperationException("ZooKeeper is not built yet");
    }
}
