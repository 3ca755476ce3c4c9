package io.offkv.it.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.config.OffkvConfig;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;

/** With a servlet container on the class path, asking for no web server makes Boot build a second environment. */
class ConvertedEnvironmentTest {

    @EnableAutoConfiguration
    static class App {}

    record Shop(List<String> hosts) {}

    @Test
    void aListAddedLaterCanBeBound() {
        try (ConfigurableApplicationContext app = SpringApplication.run(
                App.class, "--offkv.url=" + TestStore.MEMORY.freshUrl(), "--spring.main.web-application-type=none")) {
            Binder binder = Binder.get(app.getEnvironment());
            assertThat(binder.bind("shop", Bindable.of(Shop.class)).isBound()).isFalse();

            app.getBean(KvClient.class).put("/config/application/shop/hosts/0", "a");
            app.getBean(OffkvConfig.class).sync();

            assertThat(binder.bindOrCreate("shop", Shop.class).hosts()).containsExactly("a");
        }
    }
}
