package io.offkv.it.memory;

import io.offkv.it.contract.ClientContract;
import io.offkv.it.kit.TestStore;

class MemoryContractTest extends ClientContract {

    @Override
    protected String freshUrl() {
        return "mem://contract" + TestStore.freshPrefix() + "/nested";
    }

    @Override
    protected boolean keepsHistory() {
        return true;
    }
}
