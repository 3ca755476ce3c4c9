package io.offkv.it.etcd;

class LiboffkvLayoutContractTest extends EtcdContractTest {

    @Override
    protected String freshUrl() {
        return super.freshUrl() + "?layout=liboffkv";
    }
}
