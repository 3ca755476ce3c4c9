package io.offkv.it.bench;

import io.offkv.it.kit.TestStore;

class ConsulClientBench extends ClientBench {

    ConsulClientBench() {
        super(TestStore.CONSUL);
    }
}
