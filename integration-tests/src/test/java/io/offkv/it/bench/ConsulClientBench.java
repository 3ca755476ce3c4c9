package io.offkv.it.bench;

import io.offkv.it.kit.TestStore;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConsulClientBench extends ClientBench {

    ConsulClientBench() {
        super(TestStore.CONSUL);
    }

    /** Only a transaction tells a write's version, and it carries the value as JSON and Base64. */
    @Test
    void aLargeSetBesideABareTransaction() throws Exception {
        byte[] value = randomBytes(100 * 1024);
        for (int lanes : List.of(1, 16)) {
            Throughput.compare(
                    "CONSUL set, blocking, " + lanes + " at a time, 100 KiB",
                    Throughput.blocking(lanes, lane -> kv.set(key(lane), value)),
                    "a transaction through consul-api",
                    Throughput.blocking(lanes, lane -> bare.commit(List.of(path(lane)), value)));
        }
    }
}
