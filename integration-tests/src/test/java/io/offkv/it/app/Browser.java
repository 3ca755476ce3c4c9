package io.offkv.it.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.offkv.it.kit.Child;
import io.offkv.it.kit.Ports;
import io.offkv.it.kit.Programs;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** One tab of headless Chromium, driven through its debugging protocol. */
final class Browser implements AutoCloseable, WebSocket.Listener {

    private static final Gson JSON = new Gson();

    private final Child process;
    private final WebSocket socket;
    private final Map<Integer, CompletableFuture<JsonObject>> replies = new ConcurrentHashMap<>();
    private final StringBuilder message = new StringBuilder();

    Browser(Path profile) throws Exception {
        Path program = Programs.onPath("chromium")
                .orElseGet(() -> Programs.unavailable("chromium", "Install it and put it on PATH."));
        int port = Ports.free();
        List<String> command = new ArrayList<>(List.of(
                program.toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + profile,
                "--remote-debugging-port=" + port,
                "about:blank"));
        if (Programs.AS_ROOT) {
            command.add("--no-sandbox");
        }
        process = Child.start("chromium", command);
        process.awaitOutput("DevTools listening");
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        HttpRequest newTab = HttpRequest.newBuilder(URI.create("http://" + Ports.LOOPBACK + ":" + port + "/json/new"))
                .PUT(HttpRequest.BodyPublishers.noBody())
                .build();
        JsonObject tab = JsonParser.parseString(
                        http.send(newTab, HttpResponse.BodyHandlers.ofString()).body())
                .getAsJsonObject();
        socket = http.newWebSocketBuilder()
                .buildAsync(URI.create(tab.get("webSocketDebuggerUrl").getAsString()), this)
                .join();
        send(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", 900, "height", 620, "deviceScaleFactor", 1.5, "mobile", false));
    }

    void open(URI page) {
        send("Page.navigate", Map.of("url", page.toString()));
    }

    /** The text of each visible element that matches. */
    List<String> texts(String selector) {
        return evaluate(
                        "[...document.querySelectorAll(%s)].filter(e => e.offsetParent).map(e => e.innerText)",
                        selector)
                .getAsJsonArray()
                .asList()
                .stream()
                .map(JsonElement::getAsString)
                .toList();
    }

    /** Replaces the text of an input. */
    void type(String selector, String text) {
        evaluate("(e => { e.focus(); e.select(); })(document.querySelector(%s))", selector);
        send("Input.insertText", Map.of("text", text));
    }

    void click(String selector) {
        evaluate("document.querySelector(%s).click()", selector);
    }

    byte[] screenshot() {
        return Base64.getDecoder()
                .decode(send("Page.captureScreenshot", Map.of()).get("data").getAsString());
    }

    private JsonElement evaluate(String script, String argument) {
        JsonObject result = send(
                "Runtime.evaluate",
                Map.of("expression", script.formatted(JSON.toJson(argument)), "returnByValue", true));
        assertThat(result.get("exceptionDetails")).isNull();
        return result.getAsJsonObject("result").get("value");
    }

    private JsonObject send(String method, Map<String, Object> parameters) {
        int id = replies.size() + 1;
        CompletableFuture<JsonObject> reply = new CompletableFuture<>();
        replies.put(id, reply);
        socket.sendText(JSON.toJson(Map.of("id", id, "method", method, "params", parameters)), true)
                .join();
        JsonObject answer = reply.orTimeout(1, TimeUnit.MINUTES).join();
        assertThat(answer.get("error")).isNull();
        return answer.getAsJsonObject("result");
    }

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
        message.append(part);
        if (last) {
            JsonObject answer = JsonParser.parseString(message.toString()).getAsJsonObject();
            message.setLength(0);
            if (answer.has("id")) {
                replies.get(answer.get("id").getAsInt()).complete(answer);
            }
        }
        from.request(1);
        return null;
    }

    @Override
    public void close() {
        socket.abort();
        process.close();
    }
}
