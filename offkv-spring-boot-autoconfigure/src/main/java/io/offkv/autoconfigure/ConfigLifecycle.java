package io.offkv.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.offkv.config.LiveConfiguration;
import io.offkv.kv.DriverCustomizer;
import io.offkv.kv.KvClient;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryInitializer;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextAware;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ApplicationContextEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.PriorityOrdered;

/** Takes the configuration through the life of a context. */
final class ConfigLifecycle
        implements ApplicationContextAware,
                BeanFactoryPostProcessor,
                BeanFactoryInitializer<ListableBeanFactory>,
                ApplicationListener<ApplicationContextEvent>,
                DisposableBean,
                PriorityOrdered {

    static final String BEAN_NAME = "offkvConfigLifecycle";

    private @Nullable ConfigurableApplicationContext context;
    private @Nullable LiveConfiguration config;
    private @Nullable EarlyClient earlyClient;

    @Override
    public void setApplicationContext(ApplicationContext context) {
        this.context = (ConfigurableApplicationContext) context;
    }

    /** First among the post-processors, so that a store that failed is reported before any missing property. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    LiveConfiguration config() {
        return requireNonNull(config);
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beanFactory) {
        ConfigurableApplicationContext own = requireNonNull(context);
        if (beanFactory.getSingleton(EarlyConfig.BEAN_NAME) instanceof EarlyConfig early) {
            config = early.config();
            earlyClient = early.client();
            if (early.failure() != null
                    && !hasConnectionBeans(beanFactory)
                    && early.triedWith().equals(new ConnectionSetup(own.getEnvironment()).properties())) {
                throw early.failure();
            }
        } else {
            config = new LiveConfiguration(
                    own.getEnvironment(), EarlyConfig.settings(new ConnectionSetup(own.getEnvironment())));
        }
        config.track(own);
    }

    private static boolean hasConnectionBeans(ConfigurableListableBeanFactory beanFactory) {
        return Stream.of(KvClient.class, OffkvConnectionDetails.class, DriverCustomizer.class)
                .flatMap(type -> Stream.of(beanFactory.getBeanNamesForType(type, true, false)))
                .anyMatch(name -> !beanFactory.containsBeanDefinition(name)
                        || !OffkvAutoConfiguration.class
                                .getName()
                                .equals(beanFactory.getBeanDefinition(name).getFactoryBeanName()));
    }

    @Override
    public void initialize(ListableBeanFactory beanFactory) {
        KvClient client = beanFactory.getBean(KvClient.class);
        if (earlyClient == null || !earlyClient.isAdopted()) {
            try {
                config().connect(client);
            } finally {
                Optional.ofNullable(earlyClient).ifPresent(EarlyClient::discard);
            }
        }
    }

    @Override
    public void onApplicationEvent(ApplicationContextEvent event) {
        if (event.getApplicationContext().equals(context) && event instanceof ContextClosedEvent) {
            destroy();
        }
    }

    @Override
    public void destroy() {
        Optional.ofNullable(config).ifPresent(LiveConfiguration::close);
    }
}
