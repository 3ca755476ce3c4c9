package io.offkv.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.offkv.kv.KvClient;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.env.PropertySourceInfo;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.event.EventListener;
import org.springframework.context.support.PropertySourcesPlaceholderConfigurer;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.stereotype.Component;

class ValuesTest {

    @RegisterExtension
    final Shop shop = new Shop();

    static class Fields {
        @Value("${pool.max-size:1}")
        int size;

        @Value("${banner:${greeting:none}}")
        String banner;

        @Value("#{'${hosts:a}'.split(',')}")
        List<String> hosts;

        @Value("#{environment['zone']}")
        String zone = "initial";

        @Value("${random.uuid}")
        String id;

        Duration timeout;
        int sum;

        @Value("${timeout:1s}")
        void setTimeout(Duration timeout) {
            this.timeout = timeout;
        }

        @Autowired
        void add(@Value("${left:0}") int left, @Value("${right:0}") int right) {
            sum = left + right;
        }
    }

    @Test
    void fieldsAndSettersOfASingletonFollowTheStore() {
        Fields bean = shop.start(Fields.class).bean(Fields.class);
        String id = bean.id;

        shop.write("pool/maxSize=7", "greeting=hi", "hosts=b,c", "zone=eu", "timeout=5s", "left=2", "right=3");

        assertThat(List.of(bean.size, bean.banner, bean.hosts, bean.zone, bean.timeout, bean.sum, bean.id))
                .containsExactly(7, "hi", List.of("b", "c"), "eu", Duration.ofSeconds(5), 5, id);
        shop.write("pool", "zone", "banner=${name}!", "name=x").write("name=y");
        assertThat(List.of(bean.size, bean.banner, bean.zone)).containsExactly(1, "y!", "initial");
        assertThat(shop.sync().needsRestart()).isEmpty();
    }

    @Component("limits")
    @ConfigurationProperties("limits")
    public static class Limits {
        private int most;
        private Map<String, String> names = new HashMap<>();

        public int getMost() {
            return most;
        }

        public void setMost(int most) {
            this.most = most;
        }

        public Map<String, String> getNames() {
            return names;
        }
    }

    static class Doubler {
        @Value("#{@limits.most * 2}")
        int doubled;
    }

    @Test
    void spelFollowsTheBeanThatItReads() {
        shop.start(Limits.class, Doubler.class).write("limits/most=4");

        assertThat(shop.bean(Doubler.class).doubled).isEqualTo(8);
    }

    static class Listeners {
        final List<String> heard = new CopyOnWriteArrayList<>();

        @Autowired
        Limits limits;

        @Order(1)
        @EventListener({OffkvConfigChangedEvent.class, EnvironmentChangeEvent.class})
        void fail() {
            throw new IllegalStateException("on purpose");
        }

        @EventListener
        void changed(OffkvConfigChangedEvent event) {
            var values = event.changes().get("limits.most");
            heard.add(values.oldValue() + " to " + values.newValue() + ", bean has " + limits.getMost());
        }

        @EventListener
        void changed(EnvironmentChangeEvent event) {
            heard.add(event.getKeys().toString());
        }
    }

    @Test
    void listenersSeeTheNewValuesAndOneThatThrowsStopsNoOther() {
        shop.write("limits/most=1").start(Limits.class, Listeners.class).write("limits/most=2");

        assertThat(shop.bean(Listeners.class).heard).containsExactly("1 to 2, bean has 2", "[limits.most]");
    }

    @Scope("prototype")
    static class Prototype {
        @Value("${size:1}")
        int size;
    }

    @Test
    void prototypesAreCheckedButNotKept() {
        shop.start(Prototype.class);
        List<WeakReference<Prototype>> made = Stream.generate(() -> new WeakReference<>(shop.bean(Prototype.class)))
                .limit(10_000)
                .toList();

        await().atMost(Duration.ofMinutes(1)).until(() -> {
            System.gc();
            return made.stream().allMatch(reference -> reference.get() == null);
        });
        assertThat(shop.write("size=2").write("size=big").bean(Prototype.class).size)
                .isEqualTo(2);
    }

    @Lazy
    static class Slow {
        @Value("${size:1}")
        int size;

        @Autowired
        void meanwhile(KvClient store, OffkvConfig config) {
            store.put(Shop.LAYER + "size", "2");
            config.sync();
        }
    }

    @Test
    void aChangeWhileALazyBeanIsBuiltIsNotMissed() {
        assertThat(shop.start(Slow.class).bean(Slow.class).size).isEqualTo(2);
    }

    abstract static class Parent {
        @Value("${hosts:a}")
        private List<String> hosts;

        @Value("${zone:#{null}}")
        private Optional<String> zone;

        public List<Object> inherited() {
            return List.of(hosts, zone);
        }
    }

    @EnableAsync
    static class Proxying {}

    static class Proxied extends Parent {
        @Async
        public void work() {}
    }

    @Test
    void inheritedFieldsBehindAProxyFollowTheStore() {
        Proxied bean = shop.start(Proxying.class, Proxied.class).bean(Proxied.class);
        assertThat(AopUtils.isAopProxy(bean)).isTrue();
        shop.write("hosts=b,c", "zone=eu");
        assertThat(bean.inherited()).containsExactly(List.of("b", "c"), Optional.of("eu"));
        shop.write("hosts", "zone");
        assertThat(bean.inherited()).containsExactly(List.of("a"), Optional.empty());
    }

    abstract static class Hidden {
        int size;

        @Value("${size:1}")
        public void setSize(int size) {
            this.size = size;
        }
    }

    public static class Shown extends Hidden {}

    @Test
    void aSetterOfAParentThatIsNotPublicIsCalledAgain() {
        assertThat(shop.start(Shown.class).write("size=2").bean(Shown.class).size)
                .isEqualTo(2);
    }

    static class OwnConfigurer {
        @Bean
        static PropertySourcesPlaceholderConfigurer configurer() {
            Properties own = new Properties();
            own.setProperty("own", "mine");
            PropertySourcesPlaceholderConfigurer configurer = new PropertySourcesPlaceholderConfigurer();
            configurer.setProperties(own);
            return configurer;
        }
    }

    @Test
    void aPlaceholderMayComeFromTheAppsOwnConfigurer() {
        shop.start(OwnConfigurer.class, Fields.class, Limits.class).write("pool/maxSize=4", "limits/most=3");
        assertThat(shop.bean(Fields.class).size).isEqualTo(4);
        assertThat(shop.bean(Limits.class).getMost()).isEqualTo(3);
        assertThat(shop.write("greeting=${own}").bean(Fields.class).banner).isEqualTo("mine");
        assertThat(shop.write("greeting=${unknown}").heldKeys()).containsExactly(Shop.LAYER + "greeting");
    }

    @Lazy
    static class Needy {
        @Value("${size}")
        int size;
    }

    @Test
    void aBeanThatWasBuiltAtTheSecondAttemptIsLive() {
        shop.start(Needy.class);
        assertThatThrownBy(() -> shop.bean(Needy.class)).hasStackTraceContaining("size");
        assertThat(shop.property("size")).isNull();
        Needy bean = shop.write("size=1").bean(Needy.class);
        shop.write("size=2");
        assertThat(bean.size).isEqualTo(2);
    }

    /** Works as Jasypt's does. */
    private static final class Decrypting extends EnumerablePropertySource<EnumerablePropertySource<?>>
            implements PropertySourceInfo {

        Decrypting(EnumerablePropertySource<?> wrapped) {
            super(wrapped.getName(), wrapped);
        }

        @Override
        public Object getProperty(String name) {
            return source.getProperty(name) instanceof String text ? text.replaceAll("ENC\\((.*)\\)", "$1") : null;
        }

        @Override
        public String[] getPropertyNames() {
            return source.getPropertyNames();
        }

        @Override
        public boolean isImmutable() {
            return ((PropertySourceInfo) source).isImmutable();
        }
    }

    @Test
    void changedValuesPassThroughAnotherLibrarysWrapper() {
        shop.write("pool/max-size=ENC(2)")
                .start(shop.builder(Fields.class, Limits.class).initializers(context -> {
                    var sources = context.getEnvironment().getPropertySources();
                    sources.replace("offkv:/config/shop", new Decrypting((EnumerablePropertySource<?>)
                            sources.get("offkv:/config/shop")));
                }));

        shop.write("pool/max-size=ENC(3)").write("limits/most=ENC(4)", "limits/names/a=ENC(b)");

        assertThat(shop.bean(Fields.class).size).isEqualTo(3);
        assertThat(shop.bean(Limits.class).getMost()).isEqualTo(4);
        assertThat(shop.bean(Limits.class).getNames()).isEqualTo(Map.of("a", "b"));
        assertThat(org.springframework.boot.context.properties.bind.Binder.get(shop.context.getEnvironment())
                        .bind("limits", Limits.class)
                        .get()
                        .getNames())
                .isEqualTo(Map.of("a", "b"));
    }

    @Test
    void logLevelsAreSetCheckedAndTakenBack() {
        shop.write("logging/level/shop.early=error")
                .with("logging.group.both=shop.one,shop.two")
                .start();
        assertThat(level("shop.early")).isEqualTo(LogLevel.ERROR);

        shop.write("logging/level/both=debug", "logging/level/shop.early").write("logging/level/shop.bad=loud");

        assertThat(Stream.of("shop.early", "shop.one", "shop.two").map(this::level))
                .containsExactly(null, LogLevel.DEBUG, LogLevel.DEBUG);
        assertThat(shop.heldKeys()).containsExactly(Shop.LAYER + "logging/level/shop.bad");
        assertThat(shop.sync().needsRestart()).isEmpty();
    }

    private LogLevel level(String logger) {
        return shop.bean(LoggingSystem.class).getLoggerConfiguration(logger).getConfiguredLevel();
    }
}
