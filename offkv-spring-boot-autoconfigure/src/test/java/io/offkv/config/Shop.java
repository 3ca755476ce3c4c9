package io.offkv.config;

import io.offkv.autoconfigure.OffkvAutoConfiguration;
import io.offkv.autoconfigure.OffkvConfigAutoConfiguration;
import io.offkv.kv.KvClient;
import io.offkv.kv.Txn;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.ConfigurationPropertiesAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cloud.autoconfigure.ConfigurationPropertiesRebinderAutoConfiguration;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;

/** An app named "shop" on a store of its own. Each write returns when the app has dealt with it. */
final class Shop implements AfterEachCallback, AutoCloseable {

    static final String LAYER = "/config/shop/";

    final String url = "mem://" + UUID.randomUUID();
    final KvClient store = KvClient.open(url);
    private final List<ApplicationEvent> events = new CopyOnWriteArrayList<>();
    private final List<String> properties = new ArrayList<>(List.of(
            "spring.application.name=shop", "offkv.url=" + url, "spring.cloud.inetutils.ignored-interfaces=.*"));
    ConfigurableApplicationContext context;

    @ImportAutoConfiguration({
        OffkvAutoConfiguration.class,
        OffkvConfigAutoConfiguration.class,
        RefreshAutoConfiguration.class,
        ConfigurationPropertiesRebinderAutoConfiguration.class,
        ConfigurationPropertiesAutoConfiguration.class,
        PropertyPlaceholderAutoConfiguration.class
    })
    static class Base {}

    /** Adds local properties, which rank below the store. */
    Shop with(String... local) {
        properties.addAll(List.of(local));
        return this;
    }

    SpringApplicationBuilder builder(Class<?>... beans) {
        return new SpringApplicationBuilder(beans)
                .sources(Base.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .logStartupInfo(false)
                .registerShutdownHook(false)
                .properties(properties.toArray(String[]::new));
    }

    Shop start(Class<?>... beans) {
        return start(builder(beans));
    }

    Shop start(SpringApplicationBuilder builder, String... args) {
        context = builder.listeners((ApplicationListener<ApplicationEvent>) events::add)
                .run(args);
        return this;
    }

    /** Writes {@code key=value} pairs and erases bare keys, in one transaction. Relative keys are in the app's layer. */
    Shop write(String... steps) {
        Txn txn = Txn.begin();
        for (String step : steps) {
            String[] parts = (step.startsWith("/") ? step : LAYER + step).split("=", 2);
            txn = parts.length == 2 ? txn.put(parts[0], parts[1]) : txn.erase(parts[0]);
        }
        store.commit(txn);
        if (context != null) {
            sync();
        }
        return this;
    }

    ConfigStatus sync() {
        return bean(OffkvConfig.class).sync();
    }

    List<String> heldKeys() {
        return sync().heldBack().stream().map(ConfigStatus.HeldBack::key).toList();
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    String property(String name) {
        return context.getEnvironment().getProperty(name);
    }

    <T> List<T> events(Class<T> type) {
        return events.stream().filter(type::isInstance).map(type::cast).toList();
    }

    @Override
    public void afterEach(ExtensionContext test) {
        close();
    }

    @Override
    public void close() {
        if (context != null) {
            context.close();
        }
        store.close();
    }
}
