package io.offkv.leader;

import static io.offkv.leader.Apps.election;
import static io.offkv.leader.Apps.eventually;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.coordination.Grant;
import io.offkv.coordination.Leader;
import jakarta.annotation.PostConstruct;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;
import org.springframework.context.annotation.Lazy;
import org.springframework.samples.clinic.Reminders;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.Scheduled;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class LeaderOnlyTest {

    @RegisterExtension
    final Apps apps = new Apps();

    @EnableAsync
    static class Jobs {
        @LeaderOnly
        void run(Runnable work) {
            work.run();
        }

        @LeaderOnly
        Optional<Long> token() {
            return Optional.of(LeaderJob.token());
        }

        @LeaderOnly
        CompletableFuture<String> future(CompletableFuture<String> result) {
            return result;
        }

        @Async
        @LeaderOnly
        CompletableFuture<String> async() {
            return completedFuture(Thread.currentThread().getName() + " " + LeaderJob.token());
        }

        @LeaderOnly
        Mono<Long> mono() {
            return Mono.deferContextual(
                    context -> Mono.just(context.get(Grant.class).token()));
        }

        @LeaderOnly
        Flux<Integer> flux(Flux<Integer> source) {
            return source;
        }
    }

    @LeaderOnly("${reports.election}")
    static class Reports {
        public Optional<String> make() {
            return Optional.of(helper());
        }

        String helper() {
            return "report";
        }
    }

    @Test
    void aBeanInAPackageLikeSpringsOwnIsGuardedToo() {
        assertThat(apps.leader(Reminders.class).getBean(Reminders.class).send()).contains("sent");
        assertThat(apps.follower(Reminders.class).getBean(Reminders.class).send())
                .isEmpty();
    }

    /** Holds a job open until it is let go or interrupted. */
    private static final class Work implements Runnable {
        final CompletableFuture<Boolean> began = new CompletableFuture<>();
        final CountDownLatch letGo = new CountDownLatch(1);
        final CompletableFuture<String> ended = new CompletableFuture<>();

        @Override
        public void run() {
            began.complete(true);
            try {
                letGo.await();
                ended.complete("finished");
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                ended.complete("interrupted");
            }
        }

        /** Gives whether the thread is left interrupted. */
        CompletableFuture<Boolean> startIn(Jobs jobs) {
            CompletableFuture<Boolean> after = new CompletableFuture<>();
            new Thread(() -> {
                        jobs.run(this);
                        after.complete(Thread.interrupted());
                    })
                    .start();
            began.join();
            return after;
        }
    }

    @Test
    void runsOnTheLeaderWithItsTokenAndGivesEmptyResultsElsewhere() {
        var leader = apps.leader(Jobs.class);
        Jobs led = leader.getBean(Jobs.class);
        Jobs skipped = apps.follower(Jobs.class).getBean(Jobs.class);
        long token = election(leader).token().orElseThrow();

        assertThat(led.token()).contains(token);
        assertThat(led.mono().block()).isEqualTo(token);
        assertThat(led.flux(Flux.just(1, 2)).collectList().block()).containsExactly(1, 2);
        assertThat(led.async().join())
                .endsWith(" " + token)
                .doesNotStartWith(Thread.currentThread().getName());

        skipped.run(() -> {
            throw new AssertionError();
        });
        assertThat(skipped.token()).isEmpty();
        assertThat(skipped.mono().block()).isNull();
        assertThat(skipped.flux(Flux.just(1)).collectList().block()).isEmpty();
        assertThat(skipped.async().join()).isNull();
        assertThatThrownBy(LeaderJob::token).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aPublisherIsGuardedOnEachSubscription() {
        var first = apps.leader(Jobs.class);
        var second = apps.follower(Jobs.class);
        Mono<Long> ofFirst = first.getBean(Jobs.class).mono();
        Mono<Long> ofSecond = second.getBean(Jobs.class).mono();
        assertThat(ofFirst.block()).isNotNull();
        assertThat(ofSecond.block()).isNull();

        election(first).resign();

        assertThat(ofFirst.block()).isNull();
        eventually(() -> assertThat(ofSecond.block()).isNotNull());
    }

    @Test
    void losingLeadershipStopsEveryKindOfJob() {
        Jobs jobs = apps.leader(Jobs.class).getBean(Jobs.class);
        Work work = new Work();
        CompletableFuture<Boolean> leftInterrupted = work.startIn(jobs);
        CompletableFuture<String> future = jobs.future(new CompletableFuture<>());
        AtomicBoolean cancelled = new AtomicBoolean();
        CompletableFuture<Void> flux = jobs.flux(Flux.<Integer>never().doOnCancel(() -> cancelled.set(true)))
                .then()
                .toFuture();

        apps.eraseLeadersKey();

        assertThat(work.ended.join()).isEqualTo("interrupted");
        assertThat(leftInterrupted.join()).isFalse();
        assertThatThrownBy(future::join).isInstanceOf(CancellationException.class);
        assertThatThrownBy(flux::join).isInstanceOf(CancellationException.class);
        eventually(() -> assertThat(cancelled).isTrue());
    }

    @Test
    void shutdownLetsRunningJobsFinishBeforeTheNextLeaderStarts() {
        var first = apps.leader(Jobs.class);
        var second = apps.follower(Jobs.class);
        LeaderElection leaving = election(first);
        Jobs jobs = first.getBean(Jobs.class);
        Work work = new Work();
        var unused = work.startIn(jobs);
        CompletableFuture<String> future = jobs.future(new CompletableFuture<>());
        long token = leaving.token().orElseThrow();

        CompletableFuture<Void> closed = CompletableFuture.runAsync(first::close, task -> new Thread(task).start());

        eventually(() -> assertThat(leaving.isLeader()).isFalse());
        assertThat(jobs.token()).isEmpty();
        work.letGo.countDown();
        assertThat(work.ended.join()).isEqualTo("finished");
        assertThat(election(second).leader().map(Leader::token)).contains(token);
        future.complete("done");
        closed.join();
        eventually(() -> assertThat(election(second).isLeader()).isTrue());
    }

    @Test
    void shutdownInterruptsAJobThatTakesTooLong() {
        var app = apps.leader(apps.builder(Jobs.class).properties("offkv.leader.shutdown-timeout=50ms"));
        Work work = new Work();
        var unused = work.startIn(app.getBean(Jobs.class));

        app.close();

        assertThat(work.ended.join()).isEqualTo("interrupted");
    }

    @Test
    void aJobThatResignsGoesOnWithWhatItCalls() {
        var app = apps.leader(Jobs.class);
        Jobs jobs = app.getBean(Jobs.class);
        long token = election(app).token().orElseThrow();
        List<Long> seen = new ArrayList<>();

        jobs.run(() -> {
            election(app).resign();
            jobs.token().ifPresent(seen::add);
        });

        assertThat(seen).containsExactly(token);
        eventually(() -> assertThat(election(app).token().orElse(0)).isGreaterThan(token));
    }

    @Test
    void aClassJoinsTheElectionThatItsPlaceholderNames() {
        apps.leader();
        var app = apps.follower(apps.builder(Reports.class).properties("reports.election=nightly "));

        eventually(() -> assertThat(app.getBean(Reports.class).make()).contains("report"));
        assertThat(app.getBean(Elections.class).status())
                .extracting(ElectionStatus::name)
                .containsExactly("default", "nightly");
    }

    @ParameterizedTest
    @ValueSource(strings = {"offkv.enabled=false", "offkv.leader.enabled=false"})
    void withLeadershipOffNothingRuns(String off) {
        assertThat(apps.start(apps.builder(Jobs.class).properties(off))
                        .getBean(Jobs.class)
                        .token())
                .isEmpty();
    }

    @Test
    void followsTheApplicationsOwnElection() {
        Grant term = Mockito.mock(Grant.class);
        Mockito.when(term.isHeld()).thenReturn(true);
        Mockito.when(term.token()).thenReturn(7L);
        Mockito.doReturn(new CompletableFuture<>()).when(term).onLost(Mockito.any());
        LeaderElection own = Mockito.mock(LeaderElection.class);
        Mockito.when(own.term()).thenReturn(Optional.of(term));
        Mockito.when(own.isLeader()).thenReturn(true);

        var app = apps.start(apps.builder(Jobs.class)
                .initializers(context -> context.getBeanFactory().registerSingleton("own", own)));

        assertThat(app.getBean(Jobs.class).token()).contains(7L);
        assertThat(app.getBean(Elections.class).status()).isEmpty();
    }

    @SuppressWarnings("UnusedMethod")
    static class PrivateMethod {
        @LeaderOnly
        private void job() {}
    }

    static class StaticMethod {
        @LeaderOnly
        static void job() {}

        void other() {}
    }

    static class FinalMethod {
        @LeaderOnly
        final void job() {}
    }

    static final class FinalClass {
        @LeaderOnly
        void job() {}
    }

    @Lazy
    static class LazyCounter {
        @LeaderOnly
        int job() {
            return 1;
        }
    }

    @LeaderOnly
    @SuppressWarnings("UnusedMethod")
    static class PrivateInGuardedClass {
        @Scheduled(fixedRate = 1000)
        private void job() {}
    }

    static class Initializer {
        @LeaderOnly
        @PostConstruct
        void job() {}
    }

    static class MixedSchedules {
        @LeaderOnly
        @Scheduled(fixedRate = 1000)
        @Scheduled(cron = "@daily")
        void job() {}
    }

    static class BlankName {
        @LeaderOnly("${missing:}")
        void job() {}
    }

    @ParameterizedTest
    @CsvSource({
        "PrivateMethod, it is private",
        "StaticMethod, it is static",
        "FinalMethod, it is final",
        "FinalClass, its class is final",
        "LazyCounter, a skipped call has no int",
        "PrivateInGuardedClass, it is private",
        "Initializer, Spring calls it without the proxy",
        "MixedSchedules, its cron ticks",
        "BlankName, \"${missing:}\" gives no name"
    })
    void whatCannotBeGuardedStopsStartUp(String bean, String why) throws Exception {
        Class<?> type = Class.forName(LeaderOnlyTest.class.getName() + "$" + bean);

        assertThatThrownBy(() -> apps.start(apps.builder(type))).hasStackTraceContaining(bean + ".job: " + why);
    }
}
