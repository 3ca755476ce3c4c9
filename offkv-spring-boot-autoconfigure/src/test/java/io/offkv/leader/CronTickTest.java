package io.offkv.leader;

import static io.offkv.leader.Apps.election;
import static io.offkv.leader.Apps.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.MapPropertySource;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Each instance has a clock that the test sets, and the test fires the task that Spring has scheduled. */
class CronTickTest {

    private static final String RECORD = "/leaders/shop/default/ticks/nightly.run";

    @RegisterExtension
    final Apps apps = new Apps();

    private final Queue<String> runs = new ConcurrentLinkedQueue<>();

    record Log(Queue<String> runs, String instance) {
        void add() {
            runs.add(instance + " "
                    + LeaderJob.tick()
                            .map(tick -> tick.toString().substring(8, 16))
                            .orElse("by hand"));
        }
    }

    @EnableScheduling
    static class Scheduling {
        @Bean
        ThreadPoolTaskScheduler taskScheduler(@Value("${time}") String time) {
            ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
            scheduler.setClock(Clock.fixed(at(time), ZoneOffset.UTC));
            return scheduler;
        }
    }

    @Component("nightly")
    static class Plain {
        private final Log log;

        Plain(Log log) {
            this.log = log;
        }

        @LeaderOnly
        @Scheduled(cron = "${cron:0 0 2 * * *}")
        void run() {
            log.add();
        }
    }

    @EnableAsync
    @Component("nightly")
    static class Asynchronous extends Plain {
        Asynchronous(Log log) {
            super(log);
        }

        @Async("direct")
        @Scheduled(cron = "0 0 2 * * *")
        @Override
        void run() {
            super.run();
        }

        /** Leaves the scheduler's thread, and still lets the test know when the job is over. */
        @Bean
        static Executor direct() {
            return task -> CompletableFuture.runAsync(task, inner -> new Thread(inner).start())
                    .join();
        }
    }

    @org.springframework.cloud.context.config.annotation.RefreshScope
    @Component("nightly")
    static class Refreshed extends Plain {
        Refreshed(Log log) {
            super(log);
        }
    }

    @Component("nightly")
    static class Reactive {
        private final Log log;

        Reactive(Log log) {
            this.log = log;
        }

        @LeaderOnly
        @Scheduled(cron = "0 0 2 * * *")
        Mono<Void> run() {
            log.add();
            return Mono.empty();
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Plain.class, Asynchronous.class, Refreshed.class, Reactive.class})
    void aTickRunsOnceThoughTheNextLeadersClockIsBehind(Class<?> job) {
        var first = firstLeader(job);
        var second = apps.follower(instance("second", "01T12:00:00", job));

        fire(first, "02T02:00:00");
        handOver(first, second);
        fire(second, "02T02:00:00");
        assertThat(runs).containsExactly("first 02T02:00");

        fire(second, "03T02:00:00");
        assertThat(runs).containsExactly("first 02T02:00", "second 03T02:00");
    }

    @ParameterizedTest
    @ValueSource(classes = {Plain.class, Asynchronous.class, Refreshed.class, Reactive.class})
    void aTickThatFellBetweenTwoLeadersIsRunByTheNewOne(Class<?> job) {
        firstLeader(job).close();

        var second = apps.leader(instance("second", "02T02:00:08", job));

        eventually(() -> assertThat(runs).containsExactly("second 02T02:00"));
        fire(second, "02T02:00:09");
        assertThat(runs).containsExactly("second 02T02:00");
    }

    @Test
    void ticksFromBeforeAScheduleWasInForceAreNotMadeUpFor() {
        firstLeader(Plain.class).close();

        var second = apps.leader(instance("second", "02T12:00:00", Plain.class).properties("cron=0 0 3 * * *"));
        awaitRecord(second, "0 0 3 * * *");
        fire(second, "03T03:00:00");

        assertThat(runs).containsExactly("second 03T03:00");
    }

    @Test
    void aScheduleThatChangesWhileLeadingIsRecorded() {
        var app = firstLeader(Plain.class);

        app.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource("live", Map.of("cron", "0 0 * * * *")));

        awaitRecord(app, "0 0 * * * *");
        fire(app, "01T13:00:00");
        fire(app, "01T14:00:00");
        assertThat(runs).hasSize(2);
    }

    @Test
    void theRecordOutlivesARefreshedBean() {
        var app = firstLeader(Refreshed.class);
        fire(app, "02T02:00:00");

        app.getBean(RefreshScope.class).refreshAll();
        app.getBean("scopedTarget.nightly");

        fire(app, "02T02:00:01");
        assertThat(runs).hasSize(1);
        fire(app, "03T02:00:00");
        assertThat(runs).hasSize(2);
    }

    @Test
    void aCallFromTheApplicationsOwnCodeIsNoTick() {
        var app = firstLeader(Plain.class);
        fire(app, "02T02:00:00");

        app.getBean(Plain.class).run();

        assertThat(runs).containsExactly("first 02T02:00", "first by hand");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "oops", "{}", "{\"tick\":\"x\",\"run\":\"\",\"schedule\":\"\",\"since\":\"\"}"})
    void aSpoiltRecordIsOverwritten(String spoilt) {
        var app = firstLeader(Plain.class);
        app.getBean(KvClient.class).set(RECORD, spoilt);

        fire(app, "02T02:00:00");
        fire(app, "02T02:00:00");

        assertThat(runs).hasSize(1);
    }

    private ConfigurableApplicationContext firstLeader(Class<?> job) {
        var app = apps.leader(instance("first", "01T12:00:00", job));
        awaitRecord(app, "0 0 2 * * *");
        return app;
    }

    private SpringApplicationBuilder instance(String name, String time, Class<?> job) {
        return apps.builder(Scheduling.class, job, RefreshAutoConfiguration.class)
                .properties("time=" + time)
                .initializers(app -> app.getBeanFactory().registerSingleton("log", new Log(runs, name)));
    }

    private static void awaitRecord(ConfigurableApplicationContext app, String schedule) {
        eventually(() -> assertThat(app.getBean(KvClient.class)
                        .find(RECORD)
                        .map(Entry::text)
                        .orElse(""))
                .contains(schedule));
    }

    private static void handOver(ConfigurableApplicationContext from, ConfigurableApplicationContext to) {
        election(from).resign();
        eventually(() -> assertThat(election(to).isLeader()).isTrue());
    }

    private static void fire(ConfigurableApplicationContext app, String time) {
        app.getBean(ThreadPoolTaskScheduler.class).setClock(Clock.fixed(at(time), ZoneOffset.UTC));
        var tasks = app.getBean(ScheduledAnnotationBeanPostProcessor.class).getScheduledTasks();
        assertThat(tasks).hasSize(1);
        tasks.iterator().next().getTask().getRunnable().run();
    }

    private static Instant at(String dayAndTime) {
        return Instant.parse("2030-01-" + dayAndTime + "Z");
    }
}
