package io.offkv.it.faults;

import com.google.common.util.concurrent.Uninterruptibles;
import io.offkv.coordination.FencedLock;
import io.offkv.coordination.LockLostException;
import io.offkv.coordination.Locks;
import io.offkv.it.faults.check.Usage;
import io.offkv.it.faults.work.Publisher;
import io.offkv.kv.HistoryUnsupportedException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.WatchListener;
import io.offkv.leader.LeaderElection;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.client.discovery.DiscoveryClient;

/** An app that uses every feature, and has listeners that never return. */
@EnableAutoConfiguration
class SoakApp implements RemoteApp.Commands {

    private static final int FLOOD_CALLS = 10_000;

    private final KvClient kv;
    private final Locks locks;
    private final LeaderElection election;
    private final DiscoveryClient discovery;

    /** Its calls give up soon, so that a flood is over soon. */
    private final KvClient hasty;

    @Value("${serial}")
    private volatile long serial;

    SoakApp(
            KvClient kv,
            Locks locks,
            LeaderElection election,
            DiscoveryClient discovery,
            @Value("${offkv.url}") String url) {
        this.kv = kv;
        this.locks = locks;
        this.election = election;
        this.discovery = discovery;
        this.hasty = KvClient.openLazily(KvSettings.of(url).withTimeout(Duration.ofSeconds(1)));
        WatchListener stalled = event -> Uninterruptibles.awaitUninterruptibly(new CountDownLatch(1));
        kv.watch("/config", stalled);
        try {
            kv.watchFrom("/config", kv.tree("/config").revision(), stalled);
        } catch (HistoryUnsupportedException e) {
            // Only a store with history has this second kind of watch.
        }
    }

    @Override
    public Object answer(String command) {
        return switch (command) {
            case "usage" -> Usage.now(0);
            case "ttl" -> kv.lease().ttl();
            case "leased" -> kv.status().lease() != null;
            case "flood" -> failedOf(FLOOD_CALLS);
            default -> isWorking(Long.parseLong(command));
        };
    }

    private boolean isWorking(long expectedSerial) {
        return serial == expectedSerial
                && election.isLeader()
                && discovery.getInstances(Publisher.APPLICATION).size() == 1
                && takesANewLock()
                && failedOf(4) == 0;
    }

    private boolean takesANewLock() {
        FencedLock lock = locks.get("order-" + UUID.randomUUID());
        lock.lock();
        try {
            lock.unlock();
            return true;
        } catch (LockLostException e) {
            return false;
        }
    }

    /** Sends the calls all at once. */
    private long failedOf(int count) {
        List<CompletableFuture<Boolean>> calls = Stream.generate(
                        () -> hasty.async().put("/flood", new byte[1024]).handle((version, error) -> error != null))
                .limit(count)
                .toList();
        return calls.stream().filter(CompletableFuture::join).count();
    }
}
