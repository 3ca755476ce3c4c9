package io.offkv.it.etcd;

import io.offkv.it.contract.ClientContract;
import io.offkv.it.kit.TestStore;

class EtcdContractTest extends ClientContract {

    @Override
    protected String freshUrl() {
        return TestStore.ETCD.freshUrl();
    }

    @Override
    protected boolean keepsHistory() {
        return true;
    }
}
