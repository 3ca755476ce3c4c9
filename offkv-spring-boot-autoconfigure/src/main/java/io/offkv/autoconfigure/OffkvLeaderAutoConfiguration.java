package io.offkv.autoconfigure;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.offkv.actuate.LeaderMeters;
import io.offkv.actuate.LockMeters;
import io.offkv.coordination.Locks;
import io.offkv.kv.KvClient;
import io.offkv.leader.Elections;
import io.offkv.leader.LeaderElection;
import io.offkv.leader.LeaderOnlyPostProcessor;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Leadership and locks. */
@AutoConfiguration(after = OffkvAutoConfiguration.class)
public final class OffkvLeaderAutoConfiguration {

    /** Has no switch: without it, every instance would run the jobs. */
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    static LeaderOnlyPostProcessor offkvLeaderOnlyPostProcessor(ConfigurableListableBeanFactory beans) {
        return new LeaderOnlyPostProcessor(beans);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnOffkvEnabled("offkv.leader.enabled")
    @EnableConfigurationProperties(OffkvLeaderProperties.class)
    static final class Leadership {

        @Bean
        @ConditionalOnMissingBean
        Elections offkvElections(KvClient client, OffkvLeaderProperties properties, ApplicationContext context) {
            String id = StringUtils.hasText(properties.id()) ? properties.id().strip() : null;
            return new Elections(client, applicationName(context), id, properties.shutdownTimeout(), context);
        }

        @Bean
        @Lazy(false)
        @ConditionalOnMissingBean
        LeaderElection offkvLeaderElection(Elections elections) {
            return elections.get(LeaderElection.DEFAULT);
        }

        /** Two applications without a name must not share a leader, or one of them would never run its jobs. */
        private static String applicationName(ApplicationContext context) {
            String name = context.getEnvironment()
                    .getProperty("spring.application.name", "")
                    .strip();
            return !name.isEmpty()
                    ? name
                    : Stream.of(context.getBeanNamesForAnnotation(SpringBootConfiguration.class))
                            .map(context::getType)
                            .filter(Objects::nonNull)
                            .map(type -> ClassUtils.getUserClass(type).getName())
                            .findFirst()
                            .orElse("application");
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnOffkvEnabled("offkv.locks.enabled")
    static final class Locking {

        @Bean
        @ConditionalOnMissingBean
        Locks offkvLocks(KvClient client) {
            return Locks.open(client);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static final class Meters {

        @Bean
        @ConditionalOnOffkvEnabled("offkv.leader.enabled")
        @ConditionalOnMissingBean
        LeaderMeters offkvLeaderMeters(Elections elections) {
            return new LeaderMeters(elections);
        }

        @Bean
        @ConditionalOnOffkvEnabled("offkv.locks.enabled")
        @ConditionalOnMissingBean
        LockMeters offkvLockMeters(Locks locks) {
            return new LockMeters(locks);
        }
    }
}
