package io.offkv.it.bench;

import io.offkv.it.kit.TestStore;

class EtcdClientBench extends ClientBench {

    EtcdClientBench() {
        super(TestStore.ETCD);
    }
}
