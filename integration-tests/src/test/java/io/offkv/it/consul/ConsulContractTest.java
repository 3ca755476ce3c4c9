package io.offkv.it.consul;

import io.offkv.it.contract.ClientContract;
import io.offkv.it.kit.TestStore;

class ConsulContractTest extends ClientContract {

    @Override
    protected String freshUrl() {
        return TestStore.CONSUL.freshUrl();
    }

    @Override
    protected boolean keepsHistory() {
        return false;
    }
}
