package io.offkv.autoconfigure;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.context.event.ApplicationContextInitializedEvent;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.event.ApplicationFailedEvent;
import org.springframework.boot.context.logging.LoggingApplicationListener;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.Ordered;

/**
 * Reads the configuration after every local source is in place, and before logging is set up. It is no environment
 * post-processor, because {@code /actuator/refresh} runs those again.
 */
final class EarlyConfigListener implements ApplicationListener<ApplicationEvent>, Ordered {

    private static final String CLIENT_BEAN = "offkvEarlyClient";
    private static final Logger log = LoggerFactory.getLogger(EarlyConfigListener.class);

    private @Nullable EarlyConfig early;
    private @Nullable ConfigurableApplicationContext context;

    @Override
    public int getOrder() {
        return LoggingApplicationListener.DEFAULT_ORDER - 1;
    }

    @Override
    public void onApplicationEvent(ApplicationEvent event) {
        if (event instanceof ApplicationEnvironmentPreparedEvent prepared) {
            // Spring Cloud's bootstrap context is an application of its own, which needs no configuration.
            boolean bootstrap = prepared.getEnvironment().getPropertySources().contains("bootstrap");
            early = bootstrap ? null : EarlyConfig.read(prepared.getEnvironment());
        }
        EarlyConfig read = early;
        if (read == null) {
            return;
        }
        if (event instanceof ApplicationContextInitializedEvent initialized) {
            context = initialized.getApplicationContext();
            context.getBeanFactory().registerSingleton(EarlyConfig.BEAN_NAME, read);
            if (read.client() != null) {
                context.getBeanFactory().registerSingleton(CLIENT_BEAN, read.client());
            }
        } else if (event instanceof ContextRefreshedEvent refreshed
                && refreshed.getApplicationContext().equals(context)) {
            early = null;
            // A test slice has no auto-configuration to take over.
            if (!refreshed.getApplicationContext().containsLocalBean(ConfigLifecycle.BEAN_NAME)) {
                if (read.failure() != null) {
                    log.warn(
                            "No configuration was read from the store: {}",
                            read.failure().getMessage());
                }
                read.config().close();
                if (read.client() != null && !read.client().isAdopted()) {
                    ((DefaultListableBeanFactory)
                                    refreshed.getApplicationContext().getAutowireCapableBeanFactory())
                            .destroySingleton(CLIENT_BEAN);
                    read.client().discard();
                }
            }
        } else if (event instanceof ApplicationFailedEvent) {
            early = null;
            read.discard();
        }
    }
}
