package io.offkv.kv.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.Keys;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoreUrlTest {

    private static final String SECRET = "s3cr3t";

    @Test
    void readsEveryPart() {
        StoreUrl url = StoreUrl.parse("postgresql://me:p%2Fa+ss@h1:1,[::1],h3/db?prefix=/p&token=t");

        assertThat(url.scheme()).isEqualTo("postgresql");
        assertThat(url.addresses(5432)).map(Object::toString).containsExactly("h1:1", "[::1]:5432", "h3:5432");
        assertThat(url.path()).isEqualTo("/db");
        assertThat(url.options()).isEqualTo(Map.of("prefix", "/p"));
        assertThat(List.of(url.username(), url.password(), url.token())).containsExactly("me", "p/a+ss", "t");
        assertThat(url).hasToString("postgresql://h1:1,[::1],h3/db?prefix=/p");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                " zk://a:1,b:2/p\r\n",
                "ZK://A:1,B:2/p",
                "zk://a:1, b:2/p/",
                "zk:// a:1 ,b:2 /p ",
                "zk://a:1,b:2/p?",
                "jdbc:zk://a:1,b:2/%70"
            })
    void takesAUrlAsPeopleTypeIt(String typed) {
        assertThat(StoreUrl.parse(typed)).hasToString("zk://a:1,b:2/p");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            localhost:2181          | scheme://
            "zk://a"                | without quotes
            zk:/a                   | scheme://
            zk://                   | not host or host:port
            zk://a,,b               | not host or host:port
            zk://a:1;b:2            | commas
            zk://a:1,zk://b:2       | only once
            zk://a:port             | not host or host:port
            zk://a:70000            | 1 to 65535
            zk://a/100%             | %25
            zk://a/p # comment      | %23
            zk://a//p               | no valid key
            zk://a/../p             | no valid key
            zk://a?x=1&X=2          | twice
            zk://u:1/2@a            | %2F
            """)
    void namesWhatIsWrong(String url, String hint) {
        assertThatThrownBy(() -> StoreUrl.parse(url).prefix())
                .isInstanceOf(InvalidSettingsException.class)
                .hasMessageContaining(hint);
    }

    @Test
    void refusesAnOverlongUrlAndUnknownOptions() {
        assertThatThrownBy(() -> StoreUrl.parse("zk://" + "a@".repeat(1_000_000)))
                .hasMessageContaining("longer than 8192");
        assertThatThrownBy(() -> StoreUrl.parse("etcd://a?layuot=plain").allowOptions("layout"))
                .hasMessageContaining("layuot")
                .hasMessageContaining("only layout");
    }

    @Property(seed = "1", tries = 300)
    void anEncodedPasswordComesBackWhole(@ForAll @StringLength(max = 30) String password) {
        String encoded = URLEncoder.encode(password, UTF_8).replace("+", "%20");

        assertThat(StoreUrl.parse("zk://user:" + encoded + "@host/p").password())
                .isEqualTo(new String(password.getBytes(UTF_8), UTF_8));
    }

    @Provide
    Arbitrary<String> punctuation() {
        return Arbitraries.strings().withChars("a1:/?#@&=%,[] ").ofMaxLength(5);
    }

    @Property(seed = "2", tries = 20_000)
    void anUnencodedPasswordIsNeverShown(@ForAll("punctuation") String before, @ForAll("punctuation") String after) {
        String shown;
        try {
            StoreUrl url = StoreUrl.parse("zk://user:" + before + SECRET + after + "@host:2181/p");
            url.allowOptions();
            shown = url.toString();
        } catch (InvalidSettingsException e) {
            assertThat(e).hasNoCause();
            shown = e.getMessage();
        }
        assertThat(shown).doesNotContain(SECRET);
    }

    @Provide
    Arbitrary<String> noise() {
        Arbitrary<String> pieces = Arbitraries.of(
                "zk", "://", "h", ":", "21", ",", "/", "?", "=", "&", "@", "%", "%41", "%00", "[", "]", " ", "\n", "é",
                ".");
        return pieces.list().ofMaxSize(12).map(list -> "zk://" + String.join("", list));
    }

    @Property(seed = "3", tries = 20_000)
    void anyTextGivesAUsableUrlOrAClearError(@ForAll("noise") String text) {
        try {
            StoreUrl url = StoreUrl.parse(text);
            assertThat(url.addresses(1))
                    .isNotEmpty()
                    .allSatisfy(address -> assertThat(address.port()).isBetween(1, 65535));
            assertThat(Keys.isValid(url.prefix() + "/key")).isTrue();
        } catch (InvalidSettingsException e) {
            assertThat(e).hasMessageStartingWith("The store's URL ");
        }
    }
}
