package io.offkv.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.kv.KvClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.core.env.PropertySource;

class LayersTest {

    @RegisterExtension
    final Shop shop = new Shop();

    static class Greeter {
        @Value("${greeting:none}")
        String greeting;
    }

    @Test
    void eachLayerHidesThoseBelowUntilItIsErased(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("application-dev.yml"), "greeting: file");
        List<String> layers = List.of(
                "/config/shop,eu",
                "/config/shop,dev",
                "/config/shop",
                "/config/application,eu",
                "/config/application,dev",
                "/config/application");
        layers.forEach(layer -> shop.write(layer + "/greeting=" + layer));
        shop.with("spring.profiles.active=dev,eu", "spring.config.location=" + folder + "/")
                .start(Greeter.class);

        assertThat(shop.sync().layers())
                .extracting(ConfigStatus.LayerVersion::name)
                .isEqualTo(layers);
        for (int i = 0; i < layers.size(); i++) {
            assertThat(shop.bean(Greeter.class).greeting).isEqualTo(layers.get(i));
            shop.write(i % 2 == 0 ? layers.get(i) : layers.get(i) + "/greeting");
        }
        assertThat(shop.bean(Greeter.class).greeting).isEqualTo("file");
    }

    @Test
    void theCommandLineHidesTheStore() {
        shop.write("greeting=stored")
                .start(shop.builder(Greeter.class), "--greeting=typed")
                .write("greeting=again");

        assertThat(shop.bean(Greeter.class).greeting).isEqualTo("typed");
        assertThat(shop.events(OffkvConfigChangedEvent.class)).isEmpty();
    }

    @Test
    void importsRankBelowTheAppsLayersAndALaterOneWins() {
        String imports =
                IntStream.range(0, 10).mapToObj(i -> "offkv:/team/" + i).collect(Collectors.joining(","));
        shop.with("spring.config.import=" + imports + ", optional:offkv:/last/").start(Greeter.class);

        for (String layer : List.of("/team/0", "/team/9", "/last", "/last,default", "/config/application")) {
            shop.write(layer + "/greeting=" + layer);
            assertThat(shop.bean(Greeter.class).greeting).isEqualTo(layer);
        }
    }

    @Test
    void anImportThatIsAUrlSaysWhereTheUrlGoes() {
        assertThatThrownBy(() -> shop.with("spring.config.import=offkv:zk://127.0.0.1/team")
                        .start())
                .hasMessageContaining("offkv.url");
    }

    @Test
    void aFolderIsSkippedAndAnEmptyValueStays() {
        shop.write("db/host=h", "greeting=").with("db=local", "greeting=local").start(Greeter.class);

        assertThat(shop.property("db")).isEqualTo("local");
        assertThat(shop.bean(Greeter.class).greeting).isEmpty();
    }

    @Test
    void aFolderThatWasEmptiedDoesNotStopTheNextStart() {
        shop.write(
                        "spring/main/banner-mode=off",
                        "spring/cloud/refresh/enabled=true",
                        "logging/level/a/b=info",
                        "greeting=kept")
                .write("spring/main/banner-mode", "spring/cloud/refresh/enabled", "logging/level/a/b");

        assertThat(shop.start(Greeter.class).bean(Greeter.class).greeting).isEqualTo("kept");
    }

    @Test
    void aListComesWholeFromTheHighestLayerThatHasIt() {
        shop.write("/config/application/hosts/0=a", "/config/application/hosts/1=b")
                .start()
                .write("hosts[0]=c");

        assertThat(Binder.get(shop.context.getEnvironment())
                        .bind("hosts", Bindable.listOf(String.class))
                        .get())
                .containsExactly("c");
    }

    @Test
    void aWriteDuringStartUpIsLiveWhenTheAppIsReady() {
        shop.write("greeting=early")
                .start(shop.builder(Greeter.class)
                        .initializers(context -> shop.store.put(Shop.LAYER + "greeting", "late")))
                .sync();

        assertThat(shop.bean(Greeter.class).greeting).isEqualTo("late");
    }

    @Test
    void nothingIsRefreshedWhenNothingChanged() {
        shop.write("greeting=same").start(Greeter.class).write("greeting=same");

        assertThat(shop.events(OffkvConfigChangedEvent.class)).isEmpty();
    }

    @Test
    void theStoreCannotRedirectTheConnectionOrImport() {
        shop.write(
                        "offkv/url=mem://elsewhere",
                        "offkv/enabled=false",
                        "offkv.config.format=yaml",
                        "spring/config/import=offkv:/other")
                .write("/other/greeting=imported", "spring/main/sources=no.such.Class")
                .start(Greeter.class)
                .write("offkv/URL=mem://again");

        assertThat(shop.bean(KvClient.class).status().url()).isEqualTo(shop.url);
        assertThat(shop.property("offkv.url")).isEqualTo(shop.url);
        assertThat(shop.bean(Greeter.class).greeting).isEqualTo("none");
    }

    @Test
    void aManualRefreshKeepsTheLayersInPlaceAndLive() {
        shop.write("/team/greeting=one")
                .with("spring.config.import=offkv:/team")
                .start(Greeter.class);
        List<String> before = storeSourceNames();

        assertThat(shop.bean(ContextRefresher.class).refresh()).isEmpty();
        shop.write("/team/greeting=two");

        assertThat(storeSourceNames()).isEqualTo(before);
        assertThat(shop.bean(Greeter.class).greeting).isEqualTo("two");
    }

    private List<String> storeSourceNames() {
        return shop.context.getEnvironment().getPropertySources().stream()
                .map(PropertySource::getName)
                .filter(name -> name.startsWith("offkv:"))
                .toList();
    }

    @Test
    void theOriginNamesTheKey() {
        shop.write("pool/size=1").start();

        assertThat(OriginLookup.getOrigin(
                        shop.context.getEnvironment().getPropertySources().get("offkv:/config/shop"), "pool.size"))
                .hasToString("offkv key /config/shop/pool/size");
    }

    @Test
    void instancesThatRunTheSameKeysHaveTheSameVersion() {
        String first = shop.write("a=1", "b=1").start().sync().version();
        String second = shop.write("a=2").sync().version();
        ConfigStatus third = shop.write("b").sync();

        assertThat(List.of(first, second, third.version())).doesNotHaveDuplicates();
        assertThat(shop.events(OffkvConfigStatusEvent.class))
                .extracting(event -> event.status().version())
                .containsExactly(first, second, third.version());
        try (var other = shop.builder().run()) {
            assertThat(other.getBean(OffkvConfig.class).status().version()).isEqualTo(third.version());
            assertThat(other.getBean(OffkvConfig.class).status().layers()).isEqualTo(third.layers());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void theEndOfASingleLineIsNotPartOfTheValue(String end) {
        shop.write("greeting=hi" + end).start(ValuesTest.Fields.class);

        shop.write("timeout=5s" + end, "lines=a" + end + "b" + end, "separator=" + end);

        assertThat(shop.bean(ValuesTest.Fields.class).timeout).hasSeconds(5);
        assertThat(List.of("greeting", "lines", "separator"))
                .map(shop::property)
                .containsExactly("hi", "a" + end + "b" + end, end);
    }
}
