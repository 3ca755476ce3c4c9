package io.offkv.it.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.coordination.FencedLock;
import io.offkv.coordination.Locks;
import io.offkv.it.kit.EtcdCluster;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.Lease;
import io.offkv.kv.Txn;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Before 3.4.31 and 3.5.13, a leader that wakes from a stall revokes the leases whose renewals it has missed. */
class EtcdStalledLeaderTest {

    private static final Duration TTL = Duration.ofSeconds(12);

    /** A waking leader revokes 16 leases at a time. The first lot is lost with its term, and takes 7 s to time out. */
    private static final int EARLIER_LEASES = 40;

    private static final Duration FIRST_LOT = Duration.ofSeconds(8);
    private static final int KEYS = 150;

    @Test
    void keysAndLocksOutliveTheLeadersWaking() throws Exception {
        try (EtcdCluster etcd = EtcdCluster.start(3)) {
            int leader = etcd.leader();
            String follower = etcd.url(List.of(etcd.ports().get((leader + 1) % 3)), "/p");
            try (KvClient kv = KvClient.open(KvSettings.of(follower).withSessionTtl(TTL));
                    Locks locks = Locks.open(kv);
                    FencedLock.Hold hold = locks.get("a").acquire()) {
                Lease lease = kv.lease();
                kv.create("/own", "");
                IntStream.range(0, KEYS).forEach(i -> kv.createLeased("/own/" + i, "value " + i));
                Entry before = kv.get("/own/7");

                IntStream.range(0, EARLIER_LEASES).forEach(i -> etcd.grantLease(TTL.dividedBy(2)));

                etcd.nodes().get(leader).pause();
                Thread.sleep(TTL.plusSeconds(1).toMillis());
                etcd.nodes().get(leader).resume();
                Thread.sleep(FIRST_LOT.toMillis());

                assertThat(lease.isValid()).isTrue();
                assertThat(kv.children("/own")).hasSize(KEYS);
                assertThat(kv.get("/own/7"))
                        .extracting(Entry::text, Entry::createdVersion, Entry::isLeased)
                        .containsExactly("value 7", before.createdVersion(), true);
                assertThat(kv.commit(hold.guard(Txn.begin().createLeased("/own/later", ""))))
                        .hasSize(1);
            }
            try (KvClient other = KvClient.open(follower)) {
                assertThat(other.children("/own")).isEmpty();
            }
        }
    }
}
