package io.offkv.it.postgres;

import io.offkv.it.contract.ClientContract;
import io.offkv.it.kit.TestStore;

class PostgresContractTest extends ClientContract {

    @Override
    protected String freshUrl() {
        return TestStore.POSTGRES.freshUrl();
    }

    @Override
    protected boolean keepsHistory() {
        return true;
    }
}
