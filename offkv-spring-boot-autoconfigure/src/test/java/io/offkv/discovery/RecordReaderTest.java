package io.offkv.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cloud.client.ServiceInstance;

class RecordReaderTest {

    private static final String KEY = "/services/shop/a";
    private static final String CURATOR = """
            {
              "name": "shop", "id": "a", "address": "127.0.0.1", "port": 8081, "sslPort": null,
              "payload": {"@class": "no.such.Class", "id": "x", "name": "shop", "metadata": {"zone": "north"}},
              "registrationTimeUTC": 1700000000000, "serviceType": "DYNAMIC",
              "uriSpec": {"parts": [{"value": "scheme", "variable": true}]}
            }
            """;
    private static final List<String> FRAGMENTS = List.of(
            "{",
            "}",
            "[",
            "]",
            "\"",
            ",",
            ":",
            "\\",
            "\\u",
            "\\ud800",
            "null",
            "true",
            "-",
            "1e999999999",
            "0.5",
            "/",
            "@",
            "%",
            " ",
            "\0",
            "é",
            "{}",
            "[]",
            "99999999999999999999",
            "\"sslPort\":",
            "\"enabled\":");

    static Stream<String> sameRecordAsPeopleSaveIt() {
        return Stream.of(
                CURATOR,
                "\uFEFF" + CURATOR,
                CURATOR.replace("\n", "\r\n") + "\r\n\r\n",
                CURATOR.replace("  ", "\t"),
                CURATOR.replace("8081", "\" 8081\""),
                CURATOR.replace("127.0.0.1", " 127.0.0.1 "),
                CURATOR.replace("\"zone\"", "\"gone\": null, \"zone\""),
                CURATOR.replace("\"id\": \"a\"", "\"id\": \"copied\", \"enabled\": true, \"new\": [1]"));
    }

    @ParameterizedTest
    @MethodSource
    void sameRecordAsPeopleSaveIt(String json) {
        ServiceInstance instance = read(json);
        assertThat(instance.getServiceId()).isEqualTo("shop");
        assertThat(instance.getInstanceId()).isEqualTo("a");
        assertThat(instance.getUri()).hasToString("http://127.0.0.1:8081");
        assertThat(instance.getMetadata()).isEqualTo(Map.of("zone", "north"));
    }

    @Test
    void anSslPortWins() {
        assertThat(read(CURATOR.replace("\"sslPort\": null", "\"sslPort\": 8443"))
                        .getUri())
                .hasToString("https://127.0.0.1:8443");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "payload": null                                             | true
            "payload": "text"                                           | true
            "payload": {"metadata": {"instance_status": " up"}}         | true
            "payload": {"metadata": {"instance_status": "STARTING"}}    | false
            "enabled": false                                            | false
            """)
    void knowsWhoWantsRequests(String member, boolean up) {
        assertThat(InstanceStatus.isUp(read("{\"address\": \"::1\", \"port\": 1, " + member + "}")))
                .isEqualTo(up);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                                    | not a JSON object
            ["secret"]                                            | not a JSON object
            {address: secret}                                     | not valid JSON
            {"address": "a", "port": 1} secret                    | not valid JSON
            {"port": 1}                                           | no address
            {"address": "a"}                                      | no port
            {"address": "a", "port": "secret"}                    | from 1 to 65535
            {"address": "a", "port": 65536}                       | from 1 to 65535
            {"address": "a", "port": 80.5}                        | from 1 to 65535
            {"address": "a", "port": [80]}                        | port is a list
            {"address": "secret@a", "port": 1}                    | host name or IP address
            {"address": "a/secret?", "port": 1}                   | host name or IP address
            {"address": "a:80", "port": 1}                        | host name or IP address
            {"address":"a","port":1,"payload":{"metadata":{"secret":{}}}} | metadata value
            """)
    void namesTheFaultAndQuotesNothing(String json, String fault) {
        assertThatExceptionOfType(InvalidRecordException.class)
                .isThrownBy(() -> read(json))
                .withMessageContaining(fault)
                .withMessageNotContaining("secret")
                .withNoCause();
    }

    @Test
    void isBoundedInSizeAndNesting() {
        String largest = CURATOR + " ".repeat(RecordReader.MAX_BYTES - CURATOR.length());
        assertThat(read(largest).getPort()).isEqualTo(8081);
        assertThatThrownBy(() -> read(largest + " ")).hasMessageContaining("the limit is 65536");
        assertThat(read(nested(RecordReader.MAX_NESTING - 1)).getPort()).isEqualTo(1);
        assertThatThrownBy(() -> read(nested(RecordReader.MAX_NESTING))).hasMessageContaining("deeper than 32");
        assertThatThrownBy(() -> read(nested(30_000))).hasMessageContaining("deeper than 32");
    }

    @Property(seed = "7", tries = 300)
    void readsWhatWasWritten(
            @ForAll @IntRange(min = 1, max = 65_535) int port,
            @ForAll boolean secure,
            @ForAll InstanceStatus status,
            @ForAll @Size(max = 8)
                    Map<@StringLength(max = 12) String, @StringLength(max = 40) @CharRange(to = 0x2030) String>
                            metadata) {
        var written = new OffkvRegistration("shop", "a", "127.0.0.1", () -> port, secure, metadata);
        ServiceInstance instance = read(RecordWriter.write(KEY, written, status, 1));
        Map<String, String> expected = new HashMap<>(metadata);
        expected.put("instance_status", status.name());
        assertThat(instance.getUri()).isEqualTo(written.getUri());
        assertThat(instance.getMetadata()).isEqualTo(expected);
    }

    @Test
    void aDamagedRecordGivesAUsableInstanceOrAClearError() {
        Random random = new Random(7);
        int accepted = 0;
        for (int i = 0; i < 20_000; i++) {
            try {
                ServiceInstance instance = RecordReader.read(KEY, damage(random));
                assertThat(instance.getPort()).isBetween(1, 65_535);
                assertThat(instance.getUri().getRawAuthority())
                        .isEqualTo(instance.getHost() + ":" + instance.getPort());
                assertThat(instance.getUri().getRawPath()).isEmpty();
                assertThat(read(RecordWriter.write(KEY, instance, InstanceStatus.UP, 1))
                                .getUri())
                        .isEqualTo(instance.getUri());
                accepted++;
            } catch (InvalidRecordException e) {
                assertThat(e.getMessage()).isNotBlank().doesNotContain("north");
            }
        }
        assertThat(accepted).as("both outcomes are tried").isBetween(1_000, 19_000);
    }

    private static byte[] damage(Random random) {
        StringBuilder text = new StringBuilder(CURATOR);
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
            int at = random.nextInt(text.length());
            text.replace(at, at + random.nextInt(5), FRAGMENTS.get(random.nextInt(FRAGMENTS.size())));
        }
        byte[] bytes = text.toString().getBytes(UTF_8);
        if (random.nextInt(4) == 0) {
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        }
        return random.nextInt(10) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes;
    }

    private static String nested(int depth) {
        return "{\"address\": \"a\", \"port\": 1, \"x\": " + "[".repeat(depth) + "]".repeat(depth) + "}";
    }

    private static ServiceInstance read(String json) {
        return RecordReader.read(KEY, json.getBytes(UTF_8));
    }
}
