package io.offkv.config;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.offkv.actuate.ConfigMetrics;
import io.offkv.config.ConfigStatus.HeldBack;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.validation.annotation.Validated;

@ExtendWith(OutputCaptureExtension.class)
class HoldingBackTest {

    @RegisterExtension
    final Shop shop = new Shop();

    @Validated
    @ConfigurationProperties("pool")
    static class Pool {
        @Min(10)
        int size = 10;

        @jakarta.validation.constraints.Pattern(regexp = "[a-z]*", message = "${validatedValue} is no name")
        String name = "";

        void setSize(int size) {
            this.size = size;
        }

        void setName(String name) {
            this.name = name;
        }
    }

    @Validated
    @ConfigurationProperties("range")
    record Range(
            @DefaultValue("1") int low, @DefaultValue("2") int high) {
        Range {
            if (low > high) {
                throw new IllegalArgumentException(low + " is above " + high);
            }
        }
    }

    static class Plain {
        @Max(100)
        @Value("${percent:0}")
        int percent;

        @Value("${required}")
        String required;

        final Live<Range> range;

        Plain(Live<Range> range) {
            this.range = range;
        }
    }

    @RefreshScope
    static class Scoped {
        Scoped(@Value("${timeout:1s}") Duration timeout) {
            requireNonNull(timeout);
        }
    }

    @BeforeEach
    void start() {
        shop.write("pool/size=20", "required=yes").start(Pool.class, Plain.class, Scoped.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pool/size=9            | pool.size must be greater than or equal to 10
            pool/size=hunter2      | pool.size cannot be converted to int
            pool/name=hunter2      | pool.name breaks the constraint Pattern
            percent=hunter2        | cannot be converted to int
            percent=101            | percent must be less than or equal to 100
            timeout=hunter2        | cannot be converted to Duration
            range/low=3            | IllegalArgumentException
            required               | a placeholder is undefined
            unread=hunter2${none}  | a placeholder is undefined
            required=${required}   | circular
            """)
    void aBadValueIsHeldBackAndNamedButNotShown(String write, String reason, CapturedOutput log) {
        String key = write.split("=", 2)[0];
        String before = shop.property(key.replace('/', '.'));
        String version = shop.sync().version();

        ConfigStatus status = shop.write(write).sync();

        assertThat(status.version()).isEqualTo(version);
        assertThat(status.heldBack()).singleElement().satisfies(held -> {
            assertThat(held.key()).isEqualTo(Shop.LAYER + key);
            assertThat(held.layer()).isEqualTo("/config/shop");
            assertThat(held.reason()).contains(reason);
        });
        assertThat(shop.write("unrelated=live").property("unrelated")).isEqualTo("live");
        assertThat(shop.property(key.replace('/', '.'))).isEqualTo(before);
        assertThat(shop.bean(Pool.class).size).isEqualTo(20);
        assertThat(shop.events(OffkvConfigRejectedEvent.class))
                .extracting(OffkvConfigRejectedEvent::heldBack)
                .isEqualTo(status.heldBack());
        assertThat(log.getAll()).containsOnlyOnce("Holding back").doesNotContain("hunter2");
    }

    @Test
    void allThatWasWrittenWithItWaitsUntilItIsValid() {
        shop.write("pool/size=9", "/config/application/percent=50");
        assertThat(shop.sync().heldBack())
                .contains(new HeldBack(
                        "/config/application/percent",
                        "/config/application",
                        "it was written together with /config/shop/pool/size"));

        shop.write("pool/size=8");
        assertThat(shop.bean(Plain.class).percent).isZero();

        shop.write("pool/size=30");
        assertThat(List.of(shop.bean(Pool.class).size, shop.bean(Plain.class).percent))
                .containsExactly(30, 50);
        assertThat(shop.heldKeys()).isEmpty();
    }

    @Test
    void aHeldChangeGoesLiveWhenAnotherMakesItValid() {
        shop.write("pool/size=9").write("range/low=5").write("range/high=6");

        assertThat(shop.bean(Plain.class).range.get()).isEqualTo(new Range(5, 6));
        assertThat(shop.heldKeys()).containsExactly(Shop.LAYER + "pool/size");
    }

    @Test
    void goodWritesInABurstPassABadOne() {
        for (int i = 0; i < 50; i++) {
            shop.store.put(Shop.LAYER + (i == 25 ? "pool/size" : "key" + i), "1");
        }

        assertThat(shop.heldKeys()).containsExactly(Shop.LAYER + "pool/size");
        assertThat(List.of(shop.property("key24"), shop.property("key49"))).containsOnly("1");
    }

    @Test
    void metersCountRefreshesAndRejections() {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        shop.bean(ConfigMetrics.class).bindTo(registry);

        shop.write("percent=1").write("percent=2").write("pool/size=9");

        assertThat(registry.get("offkv.config.refresh").timer().count()).isEqualTo(2);
        assertThat(registry.get("offkv.config.rejections").counter().count()).isEqualTo(1);
        assertThat(registry.get("offkv.config.held").gauge().value()).isEqualTo(1);
    }
}
