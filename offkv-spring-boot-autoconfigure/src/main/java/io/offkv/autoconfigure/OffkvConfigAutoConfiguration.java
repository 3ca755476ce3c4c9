package io.offkv.autoconfigure;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.offkv.actuate.ConfigMetrics;
import io.offkv.config.EmptyFolders;
import io.offkv.config.Live;
import io.offkv.config.OffkvConfig;
import io.offkv.config.TargetedRefreshScope;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.cloud.logging.LoggingRebinder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Scope;
import org.springframework.context.event.ContextRefreshedEvent;

/** Live configuration. */
@AutoConfiguration(after = OffkvAutoConfiguration.class, before = RefreshAutoConfiguration.class)
@ConditionalOnOffkvEnabled("offkv.config.enabled")
@ConditionalOnMissingBean(value = OffkvConfig.class, search = SearchStrategy.CURRENT)
public final class OffkvConfigAutoConfiguration {

    @Bean(ConfigLifecycle.BEAN_NAME)
    static ConfigLifecycle offkvConfigLifecycle() {
        return new ConfigLifecycle();
    }

    @Bean(destroyMethod = "")
    OffkvConfig offkvConfig(ConfigLifecycle lifecycle) {
        return lifecycle.config();
    }

    /** Unordered, and so after the refresh scope has built its beans. */
    @Bean
    ApplicationListener<ContextRefreshedEvent> offkvConfigStarter(
            ConfigLifecycle lifecycle, ApplicationContext context) {
        return event -> {
            if (event.getApplicationContext().equals(context)) {
                lifecycle.config().start();
            }
        };
    }

    @Bean
    @Scope(BeanDefinition.SCOPE_PROTOTYPE)
    @Fallback
    @SuppressWarnings("unchecked")
    <T> Live<T> offkvLive(DependencyDescriptor wanted, ConfigLifecycle lifecycle) {
        return (Live<T>) lifecycle
                .config()
                .live(wanted.getResolvableType().as(Live.class).getGeneric(0));
    }

    @Bean
    static EmptyFolders offkvEmptyFolders() {
        return new EmptyFolders();
    }

    @Bean
    @ConditionalOnMissingBean(RefreshScope.class)
    @ConditionalOnBooleanProperty(name = RefreshAutoConfiguration.REFRESH_SCOPE_ENABLED, matchIfMissing = true)
    static RefreshScope refreshScope() {
        return new TargetedRefreshScope();
    }

    /** Spring Cloud's would walk every key on each change, to set levels that are set already. */
    @Bean
    @ConditionalOnMissingBean
    static LoggingRebinder loggingRebinder() {
        return new LoggingRebinder() {
            @Override
            public void onApplicationEvent(EnvironmentChangeEvent event) {
                if (!(event.getSource() instanceof OffkvConfig)) {
                    super.onApplicationEvent(event);
                }
            }
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static class Metrics {

        @Bean
        @ConditionalOnMissingBean
        ConfigMetrics offkvConfigMetrics(OffkvConfig config) {
            return new ConfigMetrics(config);
        }
    }
}
