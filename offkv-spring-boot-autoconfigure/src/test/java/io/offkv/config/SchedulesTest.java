package io.offkv.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.offkv.autoconfigure.OffkvLeaderAutoConfiguration;
import io.offkv.leader.LeaderOnly;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.annotation.Bean;
import org.springframework.samples.clinic.Reminders;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.scheduling.config.IntervalTask;
import org.springframework.scheduling.config.ScheduledTask;
import org.springframework.scheduling.config.ScheduledTaskHolder;

class SchedulesTest {

    @RegisterExtension
    final Shop shop = new Shop();

    @EnableScheduling
    static class Scheduler {
        @Bean
        ThreadPoolTaskScheduler taskScheduler() {
            ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
            scheduler.setPoolSize(4);
            scheduler.setRemoveOnCancelPolicy(true);
            return scheduler;
        }
    }

    static class Jobs {
        final AtomicInteger ticks = new AtomicInteger();

        @Scheduled(cron = "${cron:-}")
        void tick() {
            ticks.incrementAndGet();
        }

        @Scheduled(fixedDelayString = "${delay:1h}", initialDelayString = "1h")
        void sweep() {}
    }

    @Test
    void aJobInAPackageLikeSpringsOwnIsLiveToo() {
        shop.start(Scheduler.class, Reminders.class).write("delay=2h");

        assertThat(periods()).containsExactly(Duration.ofHours(2));
    }

    @Test
    void onlyTheJobWhoseTimingChangedIsScheduledAgain() {
        shop.start(Scheduler.class, Jobs.class).write("delay=2h");
        ScheduledTask sweep = pending().get(0);
        assertThat(periods()).containsExactly(Duration.ofHours(2));

        shop.write("cron=* * * * * *");
        await().atMost(Duration.ofMinutes(1))
                .until(() -> shop.bean(Jobs.class).ticks.get() > 0);
        shop.write("cron=-");

        assertThat(pending()).containsExactly(sweep);
        assertThat(shop.sync().needsRestart()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"cron=every day", "delay=soon", "delay=0", "cron="})
    void aBadTimingIsHeldBack(String write) {
        shop.start(Scheduler.class, Jobs.class).write(write);

        assertThat(shop.sync().heldBack().get(0).reason()).startsWith("@Scheduled needs");
        assertThat(periods()).containsExactly(Duration.ofHours(1));
    }

    @RefreshScope
    static class ScopedJob {
        @Scheduled(fixedDelayString = "${delay:1h}", initialDelayString = "1h")
        public void sweep() {}
    }

    @Test
    void aRefreshedBeanHasExactlyOneSchedule() {
        shop.start(Scheduler.class, ScopedJob.class).write("delay=2h").write("delay=3h");
        assertThat(periods()).containsExactly(Duration.ofHours(3));

        shop.bean(ContextRefresher.class).refresh();
        assertThat(periods()).containsExactly(Duration.ofHours(3));
    }

    static class LongJob {
        final Semaphore begun = new Semaphore(0);
        final CompletableFuture<Void> finish = new CompletableFuture<>();

        @Scheduled(fixedDelayString = "${delay:1h}")
        void run() {
            begun.release();
            finish.join();
        }
    }

    @Test
    void theNewScheduleWaitsForARunThatIsUnderWay() {
        LongJob job = shop.start(Scheduler.class, LongJob.class).bean(LongJob.class);
        job.begun.acquireUninterruptibly();

        shop.write("delay=2h").write("delay=3h");
        long scheduled = shop.bean(ThreadPoolTaskScheduler.class)
                .getScheduledThreadPoolExecutor()
                .getTaskCount();
        job.finish.complete(null);

        assertThat(scheduled).isEqualTo(1);
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(periods()).containsExactly(Duration.ofHours(3)));
    }

    static class SpelJob {
        @Scheduled(fixedDelayString = "#{@limits.most}", initialDelayString = "1h")
        void sweep() {}
    }

    @Test
    void aTimingFollowsTheBeanThatItsSpelReads() {
        shop.write("limits/most=1000").start(Scheduler.class, ValuesTest.Limits.class, SpelJob.class);

        shop.write("limits/most=2000");
        assertThat(periods()).containsExactly(Duration.ofSeconds(2));

        assertThat(shop.write("limits/most=0").heldKeys()).containsExactly(Shop.LAYER + "limits/most");
        assertThat(periods()).containsExactly(Duration.ofSeconds(2));
        assertThat(shop.bean(ValuesTest.Limits.class).getMost()).isEqualTo(2000);
    }

    @ImportAutoConfiguration(OffkvLeaderAutoConfiguration.class)
    static class Leading {}

    static class LeaderJob {
        private final AtomicInteger ticks = new AtomicInteger();

        @LeaderOnly
        @Scheduled(cron = "${cron:0 0 0 29 2 *}")
        public void tick() {
            ticks.incrementAndGet();
        }

        public int ticks() {
            return ticks.get();
        }
    }

    @Test
    void aLeaderOnlyJobFollowsItsCron() {
        shop.start(Scheduler.class, Leading.class, LeaderJob.class).write("cron=* * * * * *");
        await().atMost(Duration.ofMinutes(1))
                .until(() -> shop.bean(LeaderJob.class).ticks() > 0);
        assertThat(shop.bean(ScheduledTaskHolder.class).getScheduledTasks()).hasSize(1);
        shop.write("cron=-");
        assertThat(shop.bean(ScheduledTaskHolder.class).getScheduledTasks()).isEmpty();
        assertThat(shop.sync().needsRestart()).isEmpty();
    }

    private List<ScheduledTask> pending() {
        return shop.bean(ScheduledTaskHolder.class).getScheduledTasks().stream()
                .filter(task -> task.nextExecution() != null)
                .toList();
    }

    private List<Duration> periods() {
        return pending().stream()
                .map(task -> ((IntervalTask) task.getTask()).getIntervalDuration())
                .toList();
    }
}
