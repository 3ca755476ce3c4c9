package io.offkv.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.origin.OriginLookup;

class DocumentsTest {

    private static final String DATA = Shop.LAYER + "data";

    @RegisterExtension
    final Shop shop = new Shop();

    @Test
    void onlyActiveYamlDocumentsCountAlsoAfterAChange() {
        String yaml = """
                greeting: plain
                hosts: [a, b, c]
                ---
                spring.config.activate.on-profile: dev
                greeting: dev %s
                hosts: [d]
                ---
                spring.config.activate.on-profile: prod
                greeting: prod
                ---
                spring.profiles: prod
                greeting: old style
                """;
        shop.write("data=" + yaml.formatted(1))
                .with("offkv.config.format=yaml", "spring.profiles.active=dev")
                .start();
        assertThat(shop.property("greeting")).isEqualTo("dev 1");

        shop.write("data=" + yaml.formatted(2));

        assertThat(shop.property("greeting")).isEqualTo("dev 2");
        assertThat(Binder.get(shop.context.getEnvironment())
                        .bind("hosts", Bindable.listOf(String.class))
                        .get())
                .containsExactly("d");
        assertThat(shop.events(OffkvConfigChangedEvent.class).get(0).changes()).containsOnlyKeys("greeting");
        assertThat(OriginLookup.getOrigin(
                        shop.context.getEnvironment().getPropertySources().get("offkv:/config/shop"), "greeting"))
                .hasToString("offkv key /config/shop/data - 5:11");
    }

    @ParameterizedTest
    @ValueSource(strings = {"yaml", " Properties "})
    void documentsAreUtf8AsWindowsSavesThem(String format) {
        shop.write("data=\uFEFFgreeting: grüß 你好\r\nsize: 3\r\n")
                .with("offkv.config.format=" + format)
                .start();

        assertThat(shop.property("greeting")).isEqualTo("grüß 你好");
        assertThat(shop.property("size")).isEqualTo("3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "ISO-8859-1"})
    void anotherEncodingIsHeldBack(String encoding) {
        shop.write("data=greeting=good").with("offkv.config.format=properties").start();

        shop.store.put(
                DATA,
                (encoding.startsWith("ISO") ? "greeting=grüß" : "greeting=plain")
                        .getBytes(java.nio.charset.Charset.forName(encoding)));

        assertThat(shop.sync().heldBack())
                .containsExactly(new ConfigStatus.HeldBack(DATA, "/config/shop", "it is not UTF-8 text"));
        assertThat(shop.property("greeting")).isEqualTo("good");
    }

    @Test
    void filesRankAsInAJar() {
        shop.with("offkv.config.format=files", "spring.profiles.active=prod").start();

        for (String file : List.of(
                "application.yaml",
                "application-prod.yml",
                "shop.yml",
                "shop.properties",
                "shop,prod.yml",
                "shop-prod.properties")) {
            shop.write("/config/" + file + "=greeting: " + file);
            assertThat(shop.property("greeting")).isEqualTo(file);
        }
        shop.write("/config/shop-prod.properties");
        assertThat(shop.property("greeting")).isEqualTo("shop,prod.yml");
    }

    @Test
    void brokenYamlIsHeldBackWithItsLineAndWithoutItsText() {
        shop.write("data=a: 1").with("offkv.config.format=yaml").start().write("data=a: 2\nb: hunter2: x\n");

        assertThat(shop.sync().heldBack().get(0).reason())
                .isEqualTo("it is not a valid YAML document at line 2, column 11");
        assertThat(shop.property("a")).isEqualTo("1");
    }

    @Test
    void brokenYamlStopsAStart() {
        shop.write("data=b: hunter2: x").with("offkv.config.format=yaml");

        assertThatThrownBy(shop::start)
                .isInstanceOf(InvalidConfigException.class)
                .hasMessageContaining(DATA)
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @Test
    void aDocumentPastTheLimitsIsHeldBack() {
        shop.write("data=a: 1")
                .with("offkv.config.format=yaml", "offkv.config.max-document-size=1KB", "offkv.config.max-keys=5")
                .start();

        assertThat(shop.write("data=a: " + "x".repeat(1024))
                        .sync()
                        .heldBack()
                        .get(0)
                        .reason())
                .contains("max-document-size");
        assertThat(shop.write("data=a: [1, 2, 3, 4, 5, 6]")
                        .sync()
                        .heldBack()
                        .get(0)
                        .reason())
                .contains("max-keys");
        assertThat(shop.property("a")).isEqualTo("1");
    }

    @Test
    void aliasesWorkButNotWithoutBound() {
        shop.write("data=a: &shared {x: 1}\nb: *shared")
                .with("offkv.config.format=yaml")
                .start();
        String bomb = IntStream.rangeClosed(1, 40)
                .mapToObj(i -> "l%d: &l%d [*l%d, *l%d]\n".formatted(i, i, i - 1, i - 1))
                .collect(Collectors.joining("", "l0: &l0 [x]\n", ""));

        for (String endless : List.of(bomb, "a: &self [*self]")) {
            assertThat(shop.write("data=" + endless).sync().heldBack().get(0).reason())
                    .contains("max-keys");
        }
        assertThat(shop.property("b.x")).isEqualTo("1");
    }

    @Test
    void keysPastTheLimitGoLiveWhenThereIsRoom() {
        shop.write("a=1", "b=1").with("offkv.config.max-keys=3").start().write("c=1");
        assertThat(shop.heldKeys()).containsExactly(Shop.LAYER + "c");

        shop.write("a");

        assertThat(shop.property("c")).isEqualTo("1");
    }
}
