package io.offkv.store.postgres;

import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What every client does for the store now and then: reaps lapsed leases and compacts the history. */
final class Upkeep {

    private static final Logger log = LoggerFactory.getLogger(Upkeep.class);
    private static final long PERIOD_SECONDS = 2;

    private final ScheduledExecutorService thread = Threads.timer("postgres-upkeep");
    private final Pool pool;
    private final Pool leasePool;

    Upkeep(Pool pool, Pool leasePool) {
        this.pool = pool;
        this.leasePool = leasePool;
        var unused = thread.scheduleWithFixedDelay(this::run, PERIOD_SECONDS, PERIOD_SECONDS, TimeUnit.SECONDS);
    }

    static boolean reap(Session session) throws SQLException {
        return session.ask("select offkv.reap()");
    }

    private void run() {
        pool.trim();
        leasePool.trim();
        try {
            boolean more = true;
            while (more) {
                Call call = Call.async(Duration.ofSeconds(30));
                more = pool.use(pool.take(call), call, session -> session.ask("select offkv.upkeep()"));
            }
        } catch (RuntimeException e) {
            log.debug("Upkeep is put off: {}", e.getMessage());
        }
    }

    void close() {
        thread.shutdown();
    }
}
