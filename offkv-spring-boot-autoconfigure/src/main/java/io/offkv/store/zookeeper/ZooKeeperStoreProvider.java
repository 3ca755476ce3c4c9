package io.offkv.store.zookeeper;

import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvSettings;
import io.offkv.kv.spi.Store;
import io.offkv.kv.spi.StoreProvider;
import java.util.List;

/** Opens {@code zk://}. */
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
        return List.of(
                new Driver("org.apache.curator.framework.CuratorFramework", "org.apache.curator:curator-framework"),
                new Driver("org.apache.zookeeper.ZooKeeper", "org.apache.zookeeper:zookeeper"));
    }

    @Override
    public Store open(KvSettings settings) {
        settings.url().allowOptions();
        if (settings.token() != null) {
            throw new InvalidSettingsException("ZooKeeper takes a username and password, not a token");
        }
        if ((settings.username() == null) != (settings.password() == null)) {
            throw new InvalidSettingsException("ZooKeeper needs both a username and a password, or neither");
        }
        return new ZooKeeperStore(settings);
    }
}
