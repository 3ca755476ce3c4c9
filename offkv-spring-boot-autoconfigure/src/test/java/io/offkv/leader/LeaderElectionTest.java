package io.offkv.leader;

import static io.offkv.leader.Apps.election;
import static io.offkv.leader.Apps.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.offkv.actuate.LeaderMeters;
import io.offkv.actuate.LockMeters;
import io.offkv.autoconfigure.OffkvAutoConfiguration;
import io.offkv.autoconfigure.OffkvLeaderAutoConfiguration;
import io.offkv.coordination.Leader;
import io.offkv.coordination.Locks;
import io.offkv.kv.KvClient;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.event.EventListener;

class LeaderElectionTest {

    @RegisterExtension
    final Apps apps = new Apps();

    static class Listener {
        final List<String> heard = new CopyOnWriteArrayList<>();
        private final LeaderElection election;

        Listener(LeaderElection election) {
            this.election = election;
        }

        @EventListener
        void granted(LeadershipGrantedEvent event) {
            heard.add("granted " + election.isLeader());
        }

        @EventListener
        void revoked(LeadershipRevokedEvent event) {
            heard.add("revoked");
        }
    }

    static class Runner implements ApplicationRunner {
        final KvClient client;
        Boolean campaigned;

        Runner(KvClient client) {
            this.client = client;
        }

        @Override
        public void run(ApplicationArguments args) {
            campaigned = client.status().lease() != null || client.exists("/leaders");
        }
    }

    static class Resigner {
        final AtomicInteger terms = new AtomicInteger();
        private final LeaderElection election;

        Resigner(LeaderElection election) {
            this.election = election;
        }

        @EventListener
        void granted(LeadershipGrantedEvent event) {
            if (terms.incrementAndGet() == 1) {
                election.resign();
            }
        }
    }

    @Test
    void oneLeadsAndTheOtherTakesOverOnClose() {
        var first = apps.leader(apps.builder(Listener.class).properties("offkv.leader.id=first"));
        var second = apps.follower(Listener.class);
        long token = election(first).token().orElseThrow();
        Listener heardByFirst = first.getBean(Listener.class);
        eventually(() -> assertThat(heardByFirst.heard).containsExactly("granted true"));

        assertThat(election(second).isLeader()).isFalse();
        assertThat(election(first).leader()).contains(new Leader("first", token, true));
        assertThat(election(second).leader()).contains(new Leader("first", token, false));
        assertThat(second.getBean(Elections.class).status())
                .containsExactly(new ElectionStatus("default", false, "first", token));

        first.close();

        assertThat(heardByFirst.heard).containsExactly("granted true", "revoked");
        eventually(() -> assertThat(second.getBean(Listener.class).heard).containsExactly("granted true"));
        assertThat(election(second).token().orElseThrow()).isGreaterThan(token);
    }

    @Test
    void resigningGoesToTheBackOfTheQueue() {
        var first = apps.leader();
        var second = apps.follower();

        election(second).resign();
        election(first).resign();

        assertThat(election(first).isLeader()).isFalse();
        eventually(() -> assertThat(election(second).isLeader()).isTrue());
        election(second).resign();
        eventually(() -> assertThat(election(first).isLeader()).isTrue());
    }

    @Test
    void aListenerCanResign() {
        Resigner resigner = apps.leader(Resigner.class).getBean(Resigner.class);

        eventually(() -> assertThat(resigner.terms).hasValue(2));
    }

    @Test
    void campaignsOnlyOnceTheApplicationIsReady() {
        assertThat(apps.leader(Runner.class).getBean(Runner.class).campaigned).isFalse();
    }

    @Test
    void aStoppedContextLeavesAndCampaignsAgainWhenStarted() {
        var app = apps.leader();

        app.stop();
        assertThat(election(app).leader()).isEmpty();

        app.start();
        eventually(() -> assertThat(election(app).isLeader()).isTrue());
    }

    @Test
    void applicationsAndNamedElectionsAreIndependent() {
        apps.leader();
        apps.leader(apps.builder().properties("spring.application.name=billing/eu"));
        LeaderElection reports = apps.follower().getBean(Elections.class).get("reports");

        eventually(() -> assertThat(reports.isLeader()).isTrue());
    }

    @Test
    void aContextWithoutSpringApplicationCampaignsWhenRefreshed() {
        runner().run(app ->
                eventually(() -> assertThat(election(app).isLeader()).isTrue()));
    }

    @Test
    void leadershipAndLocksEachHaveASwitch() {
        runner().withPropertyValues("offkv.leader.enabled=false")
                .run(app -> assertThat(app).hasSingleBean(Locks.class).doesNotHaveBean(LeaderElection.class));
        runner().withPropertyValues("offkv.locks.enabled=false")
                .run(app -> assertThat(app).hasSingleBean(LeaderElection.class).doesNotHaveBean(Locks.class));
    }

    @Test
    void needsNeitherMicrometerNorReactor() {
        runner().withClassLoader(new FilteredClassLoader("io.micrometer.core", "reactor"))
                .run(app -> assertThat(app).hasSingleBean(LeaderElection.class).doesNotHaveBean("offkvLeaderMeters"));
    }

    @Test
    void metersCountTermsRunsSkipsAndWaits() {
        var app = apps.leader();
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        app.getBean(LeaderMeters.class).bindTo(meters);
        app.getBean(LockMeters.class).bindTo(meters);
        Runnable task = election(app).leaderOnly(() -> {});

        election(app).resign();
        eventually(() ->
                assertThat(meters.get("offkv.leader.terms").counter().count()).isPositive());
        eventually(() -> assertThat(meters.get("offkv.leader")
                        .tag("election", "default")
                        .gauge()
                        .value())
                .isEqualTo(1));
        task.run();
        app.stop();
        task.run();
        app.getBean(Locks.class).get("order-1").lock();

        assertThat(meters.get("offkv.leader").gauge().value()).isZero();
        assertThat(meters.get("offkv.leader.job.runs")
                        .tags("task", "runnable", "outcome", "success")
                        .timer()
                        .count())
                .isEqualTo(1);
        assertThat(meters.get("offkv.leader.job.skips")
                        .tag("reason", "not_leader")
                        .counter()
                        .count())
                .isEqualTo(1);
        assertThat(meters.get("offkv.locks.waits")
                        .tags("mode", "write", "outcome", "acquired")
                        .timer()
                        .count())
                .isEqualTo(1);
        assertThat(meters.get("offkv.locks.held").gauge().value()).isEqualTo(1);
        assertThat(meters.getMetersAsString()).doesNotContain("order-1");
    }

    private ApplicationContextRunner runner() {
        return new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(OffkvAutoConfiguration.class, OffkvLeaderAutoConfiguration.class))
                .withPropertyValues("offkv.url=" + apps.url);
    }
}
