package io.offkv.store.consul;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.kv.KvException;
import io.offkv.kv.KvSettings;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Call;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a failure is reported as, against an agent whose part the test plays. */
class HttpTest {

    private static final String TOKEN = "s3cret";

    private final ServerSocket agent = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
    private final Http http =
            new Http(KvSettings.of("consul://127.0.0.1:" + agent.getLocalPort()).withToken(TOKEN));

    HttpTest() throws IOException {
        agent.setSoTimeout(60_000);
    }

    @AfterEach
    void close() throws IOException {
        http.close();
        agent.close();
    }

    private static CompletableFuture<Reply> start(Function<Call, Reply> request) {
        return CompletableFuture.supplyAsync(
                () -> request.apply(Call.async(Duration.ofMinutes(1))), task -> new Thread(task).start());
    }

    private CompletableFuture<Reply> startWrite() {
        return start(call -> http.write("/v1/txn", "[]", call));
    }

    /** Returns the request's first line. */
    private static String receive(Socket socket) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        List<String> head = in.lines().takeWhile(line -> !line.isEmpty()).toList();
        assertThat(head).contains("X-Consul-Token: " + TOKEN);
        if (head.get(0).startsWith("PUT")) {
            assertThat(in.skip("[]".length())).isEqualTo(2);
        }
        return head.get(0);
    }

    private static void answer(Socket socket, int status, String body) throws IOException {
        String response = "HTTP/1.1 " + status + " X\r\nContent-Length: " + body.length() + "\r\n\r\n" + body;
        socket.getOutputStream().write(response.getBytes(UTF_8));
    }

    private Socket acceptWrite() throws IOException {
        Socket socket = agent.accept();
        assertThat(receive(socket)).isEqualTo("GET /v1/status/leader HTTP/1.1");
        answer(socket, 200, "\"127.0.0.1:8300\"");
        assertThat(receive(socket)).isEqualTo("PUT /v1/txn HTTP/1.1");
        return socket;
    }

    @Test
    void aWriteOnAConnectionThatTheAgentHasClosedGoesOnANewOne() throws IOException {
        for (int round = 0; round < 5; round++) {
            CompletableFuture<Reply> write = startWrite();
            try (Socket socket = acceptWrite()) {
                answer(socket, 200, "done");
                assertThat(write.join().body()).isEqualTo("done");
            }
        }
    }

    @Test
    void aWriteIsNotSentOnAConnectionThatIsDroppedAtOnce() throws IOException {
        CompletableFuture<Reply> write = startWrite();

        agent.accept().close();

        assertThatThrownBy(write::join).hasCauseInstanceOf(StoreUnavailableException.class);
    }

    @Test
    void aWriteThatGetsNoAnswerIsUnknown() throws IOException {
        CompletableFuture<Reply> write = startWrite();

        acceptWrite().close();

        assertThatThrownBy(write::join).hasCauseInstanceOf(OutcomeUnknownException.class);
    }

    @ParameterizedTest
    @CsvSource({
        "500, No cluster leader, StoreUnavailableException",
        "500, rpc error making call: node is not the leader, StoreUnavailableException",
        "429, rate limit exceeded, StoreUnavailableException",
        "500, leadership lost while committing log, OutcomeUnknownException",
        "504, Gateway Timeout for " + TOKEN + ", OutcomeUnknownException",
        "403, ACL not found, PermissionDeniedException",
        "413, Request body too large, KvException"
    })
    void aWriteIsUnknownUnlessTheErrorRulesItOut(int status, String body, String error) throws IOException {
        CompletableFuture<Reply> write = startWrite();
        try (Socket socket = acceptWrite()) {
            answer(socket, status, body);

            assertThatThrownBy(write::join)
                    .cause()
                    .matches(cause -> cause.getClass().getSimpleName().equals(error))
                    .hasMessageContaining(body.replace(TOKEN, "***"));
        }
    }

    @Test
    void anotherServersNotFoundIsNoMissingKey() throws IOException {
        CompletableFuture<Reply> read = start(call -> http.ask("/v1/kv/a", null, call));
        try (Socket socket = agent.accept()) {
            receive(socket);
            answer(socket, 404, "no such page");

            assertThatThrownBy(read::join).cause().isExactlyInstanceOf(KvException.class);
        }
    }
}
