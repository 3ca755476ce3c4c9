package io.offkv.store.zookeeper;

import io.offkv.kv.DriverCustomizer;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.zookeeper.client.ZKClientConfig;

/** Adjusts each connection to ZooKeeper: further authorization, the ACLs of new nodes, or client properties. */
@FunctionalInterface
public interface CuratorCustomizer extends DriverCustomizer {

    void customize(CuratorFrameworkFactory.Builder builder, ZKClientConfig config);
}
