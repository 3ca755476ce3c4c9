package io.offkv.config;

import static java.util.Objects.requireNonNull;

import io.offkv.kv.spi.Threads;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;
import org.springframework.scheduling.annotation.Schedules;
import org.springframework.scheduling.config.ScheduledTask;
import org.springframework.scheduling.config.TaskExecutionOutcome;
import org.springframework.scheduling.config.TaskManagementConfigUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Cancels and schedules {@code @Scheduled} methods through Spring's own post-processor. */
final class Scheduling implements AutoCloseable {

    private static final long POLL_MILLIS = 10;

    private final ConfigurableListableBeanFactory beanFactory;
    private final ScheduledExecutorService timer = Threads.timer("config-schedule");

    Scheduling(ConfigurableListableBeanFactory beanFactory) {
        this.beanFactory = beanFactory;
    }

    private @Nullable ScheduledAnnotationBeanPostProcessor processor() {
        return beanFactory.getSingleton(TaskManagementConfigUtils.SCHEDULED_ANNOTATION_PROCESSOR_BEAN_NAME)
                        instanceof ScheduledAnnotationBeanPostProcessor processor
                ? processor
                : null;
    }

    /** The methods whose timing can change. Only a singleton's are rescheduled; a refreshed bean schedules itself. */
    List<Schedule> schedulesOf(String bean, Class<?> type, boolean singleton) {
        ScheduledAnnotationBeanPostProcessor processor = processor();
        List<Schedule> schedules = new ArrayList<>();
        if (processor == null) {
            return schedules;
        }
        MethodIntrospector.MetadataLookup<Set<Scheduled>> withPlaceholders = method -> {
            Set<Scheduled> found =
                    AnnotatedElementUtils.getMergedRepeatableAnnotations(method, Scheduled.class, Schedules.class);
            return found.stream().flatMap(Schedule::texts).anyMatch(text -> text.contains("{")) ? found : null;
        };
        MethodIntrospector.selectMethods(ClassUtils.getUserClass(type), withPlaceholders)
                .forEach((method, annotations) -> schedules.add(new Schedule(
                        bean,
                        annotations,
                        beanFactory,
                        singleton ? new Job(processor, bean, method, annotations)::reschedule : Dependent.NOTHING)));
        return schedules;
    }

    /** Cancels all jobs of a bean, and says whether it had any. */
    boolean cancel(Object bean) {
        ScheduledAnnotationBeanPostProcessor processor = processor();
        Object target = Proxies.unwrap(bean);
        if (processor == null || !processor.requiresDestruction(target)) {
            return false;
        }
        processor.postProcessBeforeDestruction(target, "");
        return true;
    }

    @Override
    public void close() {
        timer.shutdown();
    }

    /**
     * One method of a singleton. Spring's public calls would restart all the bean's jobs, and so run a daily or
     * one-time job again because its neighbour changed: hence the reflection.
     */
    private final class Job {

        private final ScheduledAnnotationBeanPostProcessor processor;
        private final String bean;
        private final Method method;
        private final Set<Scheduled> annotations;
        private boolean waiting;

        Job(ScheduledAnnotationBeanPostProcessor processor, String bean, Method method, Set<Scheduled> annotations) {
            this.processor = processor;
            this.bean = bean;
            this.method = method;
            this.annotations = annotations;
        }

        synchronized void reschedule() {
            Object exposed = beanFactory.getSingleton(bean);
            if (exposed != null && !waiting) {
                List<ScheduledTask> old = removeTasks(exposed);
                old.forEach(task -> task.cancel(false));
                scheduleAfter(old, exposed);
            }
        }

        /** Spring never lets a job overlap itself, and neither may its successor. */
        private synchronized void scheduleAfter(List<ScheduledTask> old, Object exposed) {
            waiting = old.stream()
                    .anyMatch(task ->
                            task.getTask().getLastExecutionOutcome().status() == TaskExecutionOutcome.Status.STARTED);
            if (waiting) {
                var unused = timer.schedule(() -> scheduleAfter(old, exposed), POLL_MILLIS, TimeUnit.MILLISECONDS);
                return;
            }
            Method schedule = requireNonNull(ReflectionUtils.findMethod(
                    processor.getClass(), "processScheduled", Scheduled.class, Method.class, Object.class));
            ReflectionUtils.makeAccessible(schedule);
            annotations.forEach(
                    annotation -> ReflectionUtils.invokeMethod(schedule, processor, annotation, method, exposed));
        }

        @SuppressWarnings("unchecked")
        private List<ScheduledTask> removeTasks(Object exposed) {
            Field field = requireNonNull(ReflectionUtils.findField(processor.getClass(), "scheduledTasks"));
            ReflectionUtils.makeAccessible(field);
            Map<Object, Set<ScheduledTask>> byBean =
                    (Map<Object, Set<ScheduledTask>>) requireNonNull(ReflectionUtils.getField(field, processor));
            List<ScheduledTask> own = new ArrayList<>();
            synchronized (byBean) {
                byBean.forEach((key, tasks) -> {
                    if (BeanFields.isSame(Proxies.unwrap(key), Proxies.unwrap(exposed))) {
                        tasks.stream()
                                .filter(task -> task.toString().endsWith("." + method.getName()))
                                .forEach(own::add);
                        own.forEach(tasks::remove);
                    }
                });
            }
            return own;
        }
    }
}
