package io.offkv.config;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.annotation.PreDestroy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;

class RefreshScopeTest {

    @RegisterExtension
    final Shop shop = new Shop();

    /** Remembers its first answer. */
    static class Memo {
        private final Supplier<?> source;
        private Object value;

        Memo(Supplier<?> source) {
            this.source = source;
        }

        static Memo of(Object value) {
            return new Memo(() -> value);
        }

        public String get() {
            value = value == null ? source.get() : value;
            return String.valueOf(value);
        }
    }

    @ConfigurationProperties("app")
    static class Settings {
        String text;

        void setText(String text) {
            this.text = text;
        }
    }

    record Between(Settings settings) {}

    static class Ways {
        @Bean
        @RefreshScope
        Memo argument(@Value("${app.text}") String text) {
            return Memo.of(text);
        }

        @Bean
        @RefreshScope
        Memo nested(@Value("${alias}") String text) {
            return Memo.of(text);
        }

        @Bean
        @RefreshScope
        Memo direct(Environment environment) {
            return Memo.of(environment.getProperty("app.text"));
        }

        @Bean
        @RefreshScope
        Memo onFirstCall(Environment environment) {
            return new Memo(() -> environment.getProperty("app.text"));
        }

        @Bean
        @RefreshScope
        Memo properties(Between between) {
            return Memo.of(between.settings().text);
        }

        @Bean
        @RefreshScope
        Memo lookedUp(ObjectProvider<Settings> settings) {
            return Memo.of(settings.getObject().text);
        }

        @Bean
        @RefreshScope
        Memo live(Live<Settings> settings) {
            return Memo.of(settings.get().text);
        }

        @Bean
        @RefreshScope
        Memo otherScoped(Memo argument) {
            return Memo.of(argument.get());
        }
    }

    @Test
    void aBeanIsRefreshedHoweverItCameByTheValue() {
        List<String> ways =
                List.of("argument", "nested", "direct", "onFirstCall", "properties", "lookedUp", "live", "otherScoped");
        shop.write("app/text=0").with("alias=${app.text}").start(Ways.class, Settings.class, Between.class);

        for (int i = 0; i < 3; i++) {
            for (String way : ways) {
                assertThat(memo(way)).as(way).isEqualTo(Integer.toString(i));
            }
            shop.write("app/text=" + (i + 1));
        }
    }

    @Test
    void otherBeansAreLeftAlone() {
        shop.write("app/text=0").with("alias=fixed").start(Ways.class, Settings.class, Between.class);
        List<String> others = List.of("argument", "direct", "onFirstCall", "properties", "live", "otherScoped");
        List<Object> before = instances(others);

        shop.write("unrelated=1").write("alias=new");

        assertThat(memo("nested")).isEqualTo("new");
        assertThat(instances(others)).isEqualTo(before);
        assertThat(shop.events(RefreshScopeRefreshedEvent.class)).hasSize(2);
    }

    private List<Object> instances(List<String> names) {
        return names.stream()
                .map(name -> shop.context.getBean("scopedTarget." + name))
                .toList();
    }

    @RefreshScope
    @ConfigurationProperties("flags")
    static class Flags {
        private final Map<String, Boolean> on = new HashMap<>();

        public Map<String, Boolean> getOn() {
            return on;
        }
    }

    @Test
    void scopedPropertiesAreCheckedAndBoundAnew() {
        shop.start(Flags.class)
                .write("flags/on/a=true")
                .write("flags/on/b=perhaps")
                .write("flags/on/c=false");

        assertThat(shop.bean(Flags.class).getOn()).isEqualTo(Map.of("a", true, "c", false));
    }

    static class Listings {
        @Bean
        @RefreshScope
        Memo bound(Environment environment) {
            return Memo.of(Binder.get(environment)
                    .bind("flags", Bindable.mapOf(String.class, String.class))
                    .orElse(Map.of()));
        }

        @Bean
        @RefreshScope
        Memo listed(ConfigurableEnvironment environment) {
            return Memo.of(List.of(((EnumerablePropertySource<?>)
                            environment.getPropertySources().get("offkv:/config/shop"))
                    .getPropertyNames()));
        }
    }

    @Test
    void aNewKeyRefreshesThoseWhoListedKeys() {
        shop.start(Listings.class).write("flags/new=on");

        assertThat(List.of(memo("bound"), memo("listed"))).containsExactly("{new=on}", "[flags.new]");
    }

    private String memo(String name) {
        return shop.context.getBean(name, Memo.class).get();
    }

    static class Journal {
        final List<String> destroyed = new CopyOnWriteArrayList<>();
    }

    @RefreshScope
    static class Greeter {
        private final String greeting;
        private final Journal journal;

        Greeter(@Value("${greeting}") String greeting, Journal journal) {
            if (greeting.startsWith("rude")) {
                throw new IllegalArgumentException("I will not say " + greeting);
            }
            this.greeting = greeting;
            this.journal = journal;
        }

        public String greet(Runnable first) {
            first.run();
            return greeting;
        }

        @PreDestroy
        void destroy() {
            journal.destroyed.add(greeting);
        }
    }

    @Test
    void aSlowCallDelaysNeitherOtherCallersNorLaterChanges() {
        Greeter greeter =
                shop.write("greeting=one").start(Greeter.class, Journal.class).bean(Greeter.class);
        Journal journal = shop.bean(Journal.class);
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> release = new CompletableFuture<>();
        CompletableFuture<String> slow = CompletableFuture.supplyAsync(() -> greeter.greet(() -> {
            entered.complete(null);
            release.join();
        }));
        entered.join();

        shop.write("greeting=two").write("greeting=three");

        assertThat(greeter.greet(() -> {})).isEqualTo("three");
        assertThat(journal.destroyed).containsExactly("two");
        release.complete(null);
        assertThat(slow.join()).isEqualTo("one");
        shop.context.close();
        assertThat(journal.destroyed).containsExactly("two", "one", "three");
    }

    @Test
    void aChangeThatAConstructorRefusesIsTakenBack() {
        shop.write("greeting=one").start(Greeter.class, Journal.class).write("greeting=rude word", "other=1");

        assertThat(shop.bean(Greeter.class).greet(() -> {})).isEqualTo("one");
        assertThat(shop.property("other")).isNull();
        assertThat(shop.sync().heldBack().get(0).reason())
                .contains("IllegalArgumentException", "Greeter")
                .doesNotContain("rude");

        shop.write("unrelated=1");
        assertThat(shop.bean(Journal.class).destroyed).containsExactly("one");
    }

    @Test
    void aManualRefreshRebuildsAll() {
        shop.write("greeting=one")
                .start(Greeter.class, Journal.class)
                .bean(ContextRefresher.class)
                .refresh();

        assertThat(shop.bean(Journal.class).destroyed).containsExactly("one");
        assertThat(shop.bean(Greeter.class).greet(() -> {})).isEqualTo("one");
    }

    @Test
    void theAppsOwnScopeIsRefreshedAsAWhole() {
        shop.write("greeting=one")
                .start(Greeter.class, Journal.class, org.springframework.cloud.context.scope.refresh.RefreshScope.class)
                .write("greeting=two");

        assertThat(shop.context.getBeansOfType(TargetedRefreshScope.class)).isEmpty();
        assertThat(shop.bean(Greeter.class).greet(() -> {})).isEqualTo("two");
    }
}
