package io.offkv.leader;

import io.offkv.kv.spi.Threads;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.scheduling.config.TaskManagementConfigUtils;
import org.springframework.scheduling.config.TaskSchedulerRouter;

/**
 * Has each cron job reviewed twice a second. That costs no I/O unless a term has begun or a schedule has changed, and
 * Spring announces neither the latter nor a lazy bean's first schedule.
 */
final class MissedTicks {

    private static final Logger log = LoggerFactory.getLogger(MissedTicks.class);
    private static final long PERIOD_MILLIS = 500;

    private final ConfigurableListableBeanFactory beans;
    private final ScheduledExecutorService timer = Threads.timer("cron");
    private final TaskSchedulerRouter scheduler = new TaskSchedulerRouter();
    private final Set<CronJob> jobs = ConcurrentHashMap.newKeySet();
    private final Set<CronJob> failing = new HashSet<>();
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile boolean beansAreReady;

    MissedTicks(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        scheduler.setBeanFactory(beans);
    }

    void add(CronJob job) {
        jobs.add(job);
        startIfDue();
    }

    void start() {
        beansAreReady = true;
        startIfDue();
    }

    void close() {
        timer.shutdown();
        scheduler.destroy();
    }

    private void startIfDue() {
        if (beansAreReady
                && !jobs.isEmpty()
                && beans.containsBean(TaskManagementConfigUtils.SCHEDULED_ANNOTATION_PROCESSOR_BEAN_NAME)
                && !started.getAndSet(true)) {
            var unused = timer.scheduleWithFixedDelay(
                    () -> jobs.forEach(this::review), 0, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void review(CronJob job) {
        try {
            job.review(scheduler);
            failing.remove(job);
        } catch (RuntimeException e) {
            if (failing.add(job)) {
                log.warn("Cannot tell whether {} has missed a tick", job.name, e);
            }
        }
    }
}
