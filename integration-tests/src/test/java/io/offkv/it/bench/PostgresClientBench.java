package io.offkv.it.bench;

import io.offkv.it.kit.TestStore;

class PostgresClientBench extends ClientBench {

    PostgresClientBench() {
        super(TestStore.POSTGRES);
    }
}
