package io.offkv.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.PostgresCluster;
import io.offkv.it.kit.Recorder;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.StoreUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class PostgresFailoverTest {

    private final PostgresCluster primary = PostgresCluster.start(1);

    @AfterEach
    void stop() {
        primary.close();
    }

    @Test
    void writesLeasesAndWatchesSurviveACrash() {
        try (KvClient kv = open(primary.url(""))) {
            Recorder recorder = Database.record(kv, "/");
            kv.createLeased("/l", "x");
            long before = kv.set("/a", "1");

            primary.killAll();
            primary.restartAll();

            assertThat(kv.set("/b", "2")).isEqualTo(before + 1);
            recorder.awaitState(Map.of("/l", "x", "/a", "1", "/b", "2"));
        }
    }

    @Test
    void thePrimaryIsUsedAndFollowedThroughAPromotion() {
        try (PostgresCluster standby = primary.startStandby();
                KvClient kv = open(primary.url(List.of(standby.port(), primary.port()), ""))) {
            assertThatThrownBy(
                            () -> KvClient.open(KvSettings.of(standby.url("")).withTimeout(Duration.ofSeconds(2))))
                    .isInstanceOf(StoreUnavailableException.class)
                    .hasMessageContaining("is a standby");
            Recorder recorder = Database.record(kv, "/");
            kv.createLeased("/l", "x");
            assertThat(primary.nativeGet("/l")).contains("x");
            Eventually.holds(() -> assertThat(standby.nativeGet("/l")).contains("x"));

            primary.killAll();
            standby.administer("postgres", "select pg_promote()");

            kv.set("/a", "after");
            recorder.awaitState(Map.of("/l", "x", "/a", "after"));
            assertThat(standby.nativeGet("/a")).contains("after");
        }
    }

    @Test
    void aWriteIsNotSeenUntilASynchronousStandbyHasIt() throws Exception {
        try (Database db = new Database(primary)) {
            KvClient writer = db.client(db.settings().withTimeout(Duration.ofMinutes(2)));
            KvClient reader = db.client();
            primary.administer("postgres", "alter system set synchronous_standby_names = 'absent'");
            primary.killAll();
            primary.restartAll();
            Database.Sql observer = db.session();
            // Commits wait only once the checkpointer has read the setting.
            primary.administer("postgres", "checkpoint");

            CompletableFuture<Long> write = writer.async().set("/a", "x");
            Eventually.holds(() -> assertThat(observer.run("select wait_event from pg_stat_activity"))
                    .contains("SyncRep"));

            assertThat(reader.exists("/a")).isFalse();
            assertThat(write).isNotDone();
            primary.administer("postgres", "alter system reset synchronous_standby_names");
            primary.administer("postgres", "select pg_reload_conf()");
            assertThat(write.join()).isEqualTo(reader.get("/a").version());
        }
    }

    private static KvClient open(String url) {
        return KvClient.open(
                KvSettings.of(url).withTimeout(Duration.ofSeconds(60)).withSessionTtl(Duration.ofMinutes(2)));
    }
}
