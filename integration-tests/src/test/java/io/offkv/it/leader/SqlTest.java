package io.offkv.it.leader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.autoconfigure.OffkvAutoConfiguration;
import io.offkv.autoconfigure.OffkvLeaderAutoConfiguration;
import io.offkv.coordination.FencedLock;
import io.offkv.coordination.Locks;
import io.offkv.it.kit.Child;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Jvm;
import io.offkv.it.kit.Ports;
import io.offkv.it.kit.PostgresCluster;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.leader.Elections;
import io.offkv.leader.LeaderElection;
import io.offkv.leader.LeaderJob;
import io.offkv.leader.LeaderOnly;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/** Locks and jobs beside an application's own PostgreSQL database. */
@Execution(ExecutionMode.CONCURRENT)
@EnabledIf("hasPostgres")
class SqlTest {

    static boolean hasPostgres() {
        return TestStore.all().contains(TestStore.POSTGRES);
    }

    /** Takes the lock, and writes when it is given a line, as a holder does that was paused in between. */
    static final class SlowHolder {
        public static void main(String[] args) throws Exception {
            try (KvClient client = KvClient.open(KvSettings.of(args[0]).withSessionTtl(Fleet.SHORT_TTL));
                    Locks locks = Locks.open(client)) {
                FencedLock.Hold hold = locks.get("account-1").acquire();
                System.out.println("HOLDING");
                String owner = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
                System.out.println(
                        "held " + hold.isHeld() + ", updated " + fencedUpdate(sql(args[1]), owner, hold.token()));
            }
        }
    }

    @EnableTransactionManagement
    static class Service {
        @Transactional
        void rollBackAfter(Runnable work) {
            work.run();
            TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
        }

        @LeaderOnly
        @Transactional
        void job(JdbcTemplate sql) {
            fencedUpdate(
                    sql,
                    "job " + TransactionAspectSupport.currentTransactionStatus().isNewTransaction(),
                    LeaderJob.token());
        }
    }

    @Test
    void aFencedUpdateRefusesAPausedExHolder() throws Exception {
        String database = accounts("fenced");
        try (Fleet fleet = new Fleet(TestStore.POSTGRES);
                Child slow = Jvm.of(SlowHolder.class).start(fleet.url, database)) {
            slow.awaitOutput("HOLDING");
            slow.pause();
            try (FencedLock.Hold hold = fleet.locks().get("account-1").acquire()) {
                assertThat(fencedUpdate(sql(database), "successor", hold.token()))
                        .isEqualTo(1);
            }

            slow.send("ex-holder");
            slow.resume();

            slow.awaitOutput("held false, updated 0");
            assertThat(owner(sql(database))).isEqualTo("successor");
        }
    }

    @Test
    void locksStayOutOfTransactionsAndASkippedJobOpensNone() throws Exception {
        DataSource source = sql(accounts("transactional")).getDataSource();
        AtomicInteger connections = new AtomicInteger();
        DataSource counted = Interception.around(DataSource.class, source, "getConnection", (arguments, call) -> {
            connections.incrementAndGet();
            return call.get();
        });
        JdbcTemplate sql = new JdbcTemplate(counted);
        try (Fleet fleet = new Fleet(TestStore.POSTGRES)) {
            new ApplicationContextRunner()
                    .withConfiguration(
                            AutoConfigurations.of(OffkvAutoConfiguration.class, OffkvLeaderAutoConfiguration.class))
                    .withPropertyValues("offkv.url=" + fleet.url)
                    .withBean(DataSource.class, () -> counted)
                    .withBean(DataSourceTransactionManager.class, () -> new DataSourceTransactionManager(counted))
                    .withUserConfiguration(Service.class)
                    .run(app -> {
                        Service service = app.getBean(Service.class);
                        FencedLock lock = app.getBean(Locks.class).get("a");
                        service.rollBackAfter(() -> {
                            assertThat(lock.tryLock()).isTrue();
                            fencedUpdate(sql, "undone", 1);
                            assertThat(fleet.locks().get("a").tryLock()).isFalse();
                        });
                        assertThat(owner(sql)).isEqualTo("nobody");
                        assertThat(fleet.locks().get("a").tryLock()).isFalse();

                        Eventually.holds(() -> assertThat(
                                        app.getBean(LeaderElection.class).isLeader())
                                .isTrue());
                        service.job(sql);
                        assertThat(owner(sql)).isEqualTo("job true");
                        app.getBean(Elections.class).stop();
                        connections.set(0);
                        service.job(sql);
                        assertThat(connections).hasValue(0);
                    });
        }
    }

    private static int fencedUpdate(JdbcTemplate sql, String owner, long token) {
        return sql.update("UPDATE account SET owner = ?, fence = ? WHERE id = 1 AND fence <= ?", owner, token, token);
    }

    private static String owner(JdbcTemplate sql) {
        return sql.queryForObject("SELECT owner FROM account", String.class);
    }

    private static String accounts(String name) {
        PostgresCluster server = (PostgresCluster) TestStore.POSTGRES.shared();
        server.createDatabase(name);
        String url = "jdbc:postgresql://" + Ports.LOOPBACK + ":" + server.port() + "/" + name + "?user="
                + PostgresCluster.USER;
        sql(url).execute("CREATE TABLE account AS SELECT 1 AS id, 'nobody'::text AS owner, 0::bigint AS fence");
        return url;
    }

    private static JdbcTemplate sql(String url) {
        return new JdbcTemplate(new DriverManagerDataSource(url));
    }
}
