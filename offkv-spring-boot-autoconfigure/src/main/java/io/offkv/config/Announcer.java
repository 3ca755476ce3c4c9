package io.offkv.config;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.SimpleApplicationEventMulticaster;
import org.springframework.context.support.AbstractApplicationContext;

/** Publishes events to a context's listeners. The context itself would stop at the first that throws. */
final class Announcer {

    private static final Logger log = LoggerFactory.getLogger(Announcer.class);

    private final ConfigurableApplicationContext context;
    private final SimpleApplicationEventMulticaster multicaster;
    private List<ApplicationListener<?>> known = List.of();

    Announcer(ConfigurableApplicationContext context) {
        this.context = context;
        this.multicaster = new SimpleApplicationEventMulticaster(context.getBeanFactory());
        multicaster.setErrorHandler(Announcer::logFailure);
    }

    void publish(List<ApplicationEvent> events) {
        if (!(context instanceof AbstractApplicationContext withListeners)) {
            events.forEach(event -> guarded(() -> context.publishEvent(event)));
            return;
        }
        guarded(() ->
                learn(Arrays.asList(withListeners.getApplicationListeners().toArray(new ApplicationListener<?>[0]))));
        for (ApplicationEvent event : events) {
            guarded(() -> multicaster.multicastEvent(event));
            guarded(() -> Optional.ofNullable(context.getParent()).ifPresent(parent -> parent.publishEvent(event)));
        }
    }

    private void learn(List<ApplicationListener<?>> listeners) {
        if (!listeners.equals(known)) {
            multicaster.removeAllListeners();
            listeners.forEach(multicaster::addApplicationListener);
            // Lazy and scoped listeners are known only by name.
            Stream.of(context.getBeanNamesForType(ApplicationListener.class, true, false))
                    .forEach(multicaster::addApplicationListenerBean);
            known = listeners;
        }
    }

    private static void guarded(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            logFailure(e);
        }
    }

    private static void logFailure(Throwable error) {
        log.error("A listener of configuration events failed", error);
    }
}
