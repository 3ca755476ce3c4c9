package io.offkv.config;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.context.ConfigurableApplicationContext;

/** The parts that work on a context's beans, put together before any ordinary bean is built. */
final class LiveBeans implements AutoCloseable {

    final BeanTracker tracker;
    final Refresher refresher;
    final Announcer announcer;
    private final Reads reads;
    private final Scheduling scheduling;
    private final LogLevels logLevels;

    LiveBeans(ConfigurableApplicationContext context, StoreSources layers, Reads reads) {
        ConfigurableListableBeanFactory beanFactory = context.getBeanFactory();
        Binding binding = new Binding(context, layers);
        RefreshScope scope = beanFactory.getBeansOfType(RefreshScope.class, false, false).values().stream()
                .findFirst()
                .orElse(null);
        this.reads = reads;
        scheduling = new Scheduling(beanFactory);
        tracker = new BeanTracker(context, layers, reads, binding, scheduling);
        refresher = new Refresher(context, layers, reads, scope);
        announcer = new Announcer(context);
        logLevels = new LogLevels(beanFactory, layers, binding);
        beanFactory.addBeanPostProcessor(tracker);
        if (scope instanceof TargetedRefreshScope targeted) {
            targeted.track(reads, scheduling);
        }
        reads.add(logLevels, LogLevels.PREFIX);
    }

    void start() {
        tracker.checkUnbuiltBeans();
        // Boot resolved the placeholders in them before there were beans.

        reads.recording(logLevels, logLevels::levels);
    }

    @Override
    public void close() {
        scheduling.close();
    }
}
