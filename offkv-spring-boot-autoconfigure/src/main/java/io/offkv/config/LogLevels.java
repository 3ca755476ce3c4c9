package io.offkv.config;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.logging.LoggingApplicationListener;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggerConfiguration;
import org.springframework.boot.logging.LoggerGroup;
import org.springframework.boot.logging.LoggerGroups;
import org.springframework.boot.logging.LoggingSystem;

/** Sets the levels under {@code logging.level}, and takes back those that were removed. */
final class LogLevels extends Dependent {

    static final String PREFIX = "logging.level";

    private final ConfigurableListableBeanFactory beanFactory;
    private final StoreSources layers;
    private final Binding binding;

    /** What the logging system's own file had set for a logger, before a change did. */
    private final Map<String, Optional<LogLevel>> displaced = new HashMap<>();

    LogLevels(ConfigurableListableBeanFactory beanFactory, StoreSources layers, Binding binding) {
        super(PREFIX);
        this.beanFactory = beanFactory;
        this.layers = layers;
        this.binding = binding;
    }

    @Override
    Runnable prepare(Version before) {
        Map<String, LogLevel> next = levels();
        Map<String, LogLevel> was = layers.seeing(before, this::levels);
        return beanFactory.getSingleton(LoggingApplicationListener.LOGGING_SYSTEM_BEAN_NAME)
                        instanceof LoggingSystem system
                ? () -> apply(system, was, next)
                : NOTHING;
    }

    private void apply(LoggingSystem system, Map<String, LogLevel> was, Map<String, LogLevel> next) {
        next.forEach((logger, level) -> {
            if (!was.containsKey(logger)) {
                displaced.put(
                        logger,
                        Optional.ofNullable(system.getLoggerConfiguration(logger))
                                .map(LoggerConfiguration::getConfiguredLevel));
            }
            if (level != was.get(logger)) {
                system.setLogLevel(logger, level);
            }
        });
        for (String logger : was.keySet()) {
            if (!next.containsKey(logger)) {
                LogLevel unset = logger.equals(LoggingSystem.ROOT_LOGGER_NAME) ? LogLevel.INFO : null;
                system.setLogLevel(
                        logger,
                        Objects.requireNonNullElse(displaced.remove(logger), Optional.<LogLevel>empty())
                                .orElse(unset));
            }
        }
    }

    /** By logger, with groups expanded. */
    Map<String, LogLevel> levels() {
        LoggerGroups groups = beanFactory.getSingleton(LoggingApplicationListener.LOGGER_GROUPS_BEAN_NAME)
                        instanceof LoggerGroups known
                ? known
                : new LoggerGroups();
        Map<String, LogLevel> levels = new LinkedHashMap<>();
        binding.binder(PREFIX)
                .bind(PREFIX, Bindable.mapOf(String.class, LogLevel.class))
                .orElseGet(Map::of)
                .forEach((name, level) -> {
                    LoggerGroup group = groups.get(name);
                    for (String logger : group != null && group.hasMembers() ? group.getMembers() : List.of(name)) {
                        levels.put(
                                logger.equalsIgnoreCase(LoggingSystem.ROOT_LOGGER_NAME)
                                        ? LoggingSystem.ROOT_LOGGER_NAME
                                        : logger,
                                level);
                    }
                });
        return levels;
    }

    @Override
    boolean changesBean() {
        return false;
    }
}
