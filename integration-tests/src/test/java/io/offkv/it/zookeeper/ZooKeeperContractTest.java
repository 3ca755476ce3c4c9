package io.offkv.it.zookeeper;

import io.offkv.it.contract.ClientContract;
import io.offkv.it.kit.TestStore;

class ZooKeeperContractTest extends ClientContract {

    @Override
    protected String freshUrl() {
        return TestStore.ZOOKEEPER.freshUrl();
    }

    @Override
    protected boolean keepsHistory() {
        return false;
    }
}
