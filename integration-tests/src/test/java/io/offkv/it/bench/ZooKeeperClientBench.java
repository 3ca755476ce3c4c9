package io.offkv.it.bench;

import io.offkv.it.kit.TestStore;

class ZooKeeperClientBench extends ClientBench {

    ZooKeeperClientBench() {
        super(TestStore.ZOOKEEPER);
    }
}
