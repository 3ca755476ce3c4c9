package io.offkv.leader;

import io.offkv.coordination.Grant;
import io.offkv.kv.spi.Futures;
import io.offkv.leader.LeaderObserver.Skip;
import java.lang.reflect.Method;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.scheduling.SchedulingAwareRunnable;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** The ticks of one guarded cron method. Placeholders are resolved on each use, since they may be live. */
final class CronJob {

    private static final Logger log = LoggerFactory.getLogger(CronJob.class);

    final String name;
    private final String beanName;
    private final Method method;
    private final Set<Scheduled> annotations;
    private final ConfigurableListableBeanFactory beans;
    private final Supplier<JobGate> gate;
    private final Supplier<Optional<TaskScheduler>> timekeeper;
    private final Supplier<Optional<TickRecord>> record;
    private final Lock claiming = new ReentrantLock();

    /** The runs under way, each with whether it is for a missed tick. */
    private final Map<Job, Boolean> running = new ConcurrentHashMap<>();

    private String reviewed = "";

    CronJob(
            String name,
            String beanName,
            Method method,
            Supplier<JobGate> gate,
            ConfigurableListableBeanFactory beans) {
        this.name = name;
        this.beanName = beanName;
        this.method = method;
        this.annotations = LeaderOnlyMethods.schedulesOf(method);
        this.beans = beans;
        this.gate = gate;
        this.timekeeper = SingletonSupplier.of(() ->
                Optional.ofNullable(beans.getBeanProvider(TaskScheduler.class).getIfUnique()));
        this.record = SingletonSupplier.of(() -> Optional.ofNullable(
                        beans.getBeanProvider(Elections.class).getIfAvailable())
                .map(elections -> new TickRecord(
                        elections.client, elections.tickKey(gate.get().election.name(), name))));
    }

    Firing firingNow() {
        return new Firing(clock().instant(), false);
    }

    /** Says whether the job is to run, and ends it if not. */
    boolean claim(Job job, Firing firing) {
        claiming.lock();
        try {
            // Spring never overlaps a cron method with itself, so a run that it does not know of must not either.
            boolean overlaps = firing.missed() ? !running.isEmpty() : running.containsValue(true);
            boolean claimed = !overlaps && claimTick(job, firing);
            if (!job.term.isHeld() || !claimed) {
                job.skip(job.term.isHeld() ? Skip.TICK_TAKEN : Skip.NOT_LEADER);
                return false;
            }
            running.put(job, firing.missed());
            Futures.onEnd(job.ended, () -> running.remove(job));
            return true;
        } catch (RuntimeException e) {
            job.end(false);
            throw e;
        } finally {
            claiming.unlock();
        }
    }

    /** Looks for a missed tick, once for each term and schedule. */
    void review(TaskScheduler scheduler) {
        Grant term = gate.get().election.term().orElse(null);
        if (term == null) {
            return;
        }
        CronSchedule schedule = schedule();
        String subject = term.token() + " " + schedule.text();
        if (!subject.equals(reviewed)) {
            record.get()
                    .flatMap(ticks -> ticks.missed(term, schedule, clock().instant()))
                    .ifPresent(tick -> {
                        var unused = scheduler.schedule(new MissedTick(tick), clock().instant());
                    });
            reviewed = subject;
        }
    }

    private boolean claimTick(Job job, Firing firing) {
        CronSchedule schedule = schedule();
        Optional<Instant> tick = firing.missed() ? Optional.of(firing.at()) : schedule.firedAt(firing.at());
        job.tick = tick.orElse(null);
        return tick.isPresent()
                && record.get()
                        .map(ticks -> ticks.claim(job.term, schedule, tick.get()))
                        .orElse(true);
    }

    private CronSchedule schedule() {
        List<CronSchedule.Cron> crons = new ArrayList<>();
        for (Scheduled annotation : annotations) {
            String expression = resolve(annotation.cron());
            String zone = resolve(annotation.zone());
            if (!expression.isEmpty() && !expression.equals(Scheduled.CRON_DISABLED)) {
                crons.add(new CronSchedule.Cron(
                        CronExpression.parse(expression),
                        zone.isEmpty()
                                ? clock().getZone()
                                : StringUtils.parseTimeZoneString(zone).toZoneId()));
            }
        }
        return new CronSchedule(crons);
    }

    private Clock clock() {
        return timekeeper.get().map(TaskScheduler::getClock).orElseGet(Clock::systemDefaultZone);
    }

    private String resolve(String text) {
        return Objects.toString(new EmbeddedValueResolver(beans).resolveStringValue(text), "")
                .strip();
    }

    private final class MissedTick implements SchedulingAwareRunnable {

        private final Instant tick;

        MissedTick(Instant tick) {
            this.tick = tick;
        }

        @Override
        public String getQualifier() {
            return annotations.iterator().next().scheduler();
        }

        @Override
        public void run() {
            log.info("Running {} for its tick of {}, unless that has begun by now", name, tick);
            Object bean = beans.getBean(beanName);
            Method invocable = AopUtils.selectInvocableMethod(method, bean.getClass());
            ReflectionUtils.makeAccessible(invocable);
            Firing.makeUpFor(tick, () -> {
                Object result = ReflectionUtils.invokeMethod(invocable, bean);
                if (result != null && ResultKind.of(method.getReturnType()) == ResultKind.REACTIVE) {
                    ReactiveJobs.subscribe(result, name);
                }
            });
        }
    }
}
