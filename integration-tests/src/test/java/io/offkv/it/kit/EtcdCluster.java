package io.offkv.it.kit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** etcd, with its default timing. The native calls go through its JSON gateway, without TLS or credentials. */
public final class EtcdCluster extends Cluster {

    private static final Gson JSON = new Gson();
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Path program = Programs.require("etcd", "etcd");
    private final List<Integer> peerPorts;
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    /** The extra flags go to each node, and {@code --cert-file} among them turns TLS on. Does not wait for the nodes. */
    public EtcdCluster(int size, String... extraFlags) {
        super(size);
        peerPorts = Ports.free(size);
        boolean tls = Stream.of(extraFlags).anyMatch(flag -> flag.startsWith("--cert-file"));
        for (int i = 0; i < size; i++) {
            String clientUrl = (tls ? "https://" : "http://") + Ports.LOOPBACK + ":" + ports.get(i);
            List<String> command = new ArrayList<>(List.of(
                    program.toString(),
                    "--logger=zap",
                    "--listen-client-urls=" + clientUrl,
                    "--advertise-client-urls=" + clientUrl,
                    "--listen-peer-urls=" + peerUrl(i)));
            command.addAll(identity(i));
            command.addAll(List.of(extraFlags));
            nodes.add(Child.start("etcd", command));
        }
    }

    public static EtcdCluster start(int size) {
        EtcdCluster cluster = new EtcdCluster(size);
        cluster.awaitReady();
        return cluster;
    }

    private List<String> identity(int node) {
        return List.of(
                "--name=node" + node,
                "--data-dir=" + data(node),
                "--initial-advertise-peer-urls=" + peerUrl(node),
                IntStream.range(0, ports.size())
                        .mapToObj(i -> "node" + i + "=" + peerUrl(i))
                        .collect(Collectors.joining(",", "--initial-cluster=", "")));
    }

    private Path data(int node) {
        return folder.resolve("node" + node);
    }

    private String peerUrl(int node) {
        return "http://" + Ports.LOOPBACK + ":" + peerPorts.get(node);
    }

    @Override
    public String url(List<Integer> through, String prefix) {
        return "etcd://" + addresses(through) + prefix;
    }

    @Override
    public void nativePut(String path, String value) {
        nativePut(path.getBytes(UTF_8), value);
    }

    /** For keys that are no text. */
    public void nativePut(byte[] path, String value) {
        post("kv/put", Map.of("key", Base64.getEncoder().encodeToString(path), "value", base64(value)));
    }

    @Override
    public Optional<String> nativeGet(String path) {
        return Optional.ofNullable(post("kv/range", Map.of("key", base64(path))).getAsJsonArray("kvs"))
                .map(found -> found.get(0).getAsJsonObject())
                .map(found -> found.has("value") ? found.get("value").getAsString() : "")
                .map(value -> new String(Base64.getDecoder().decode(value), UTF_8));
    }

    @Override
    public void nativeErase(String path) {
        List<Map<String, String>> ranges = List.of(
                Map.of("key", base64(path)), Map.of("key", base64(path + "/"), "range_end", base64(path + "0")));
        post(
                "kv/txn",
                Map.of(
                        "success",
                        ranges.stream()
                                .map(range -> Map.of("request_delete_range", range))
                                .toList()));
    }

    @Override
    public int leader() {
        return await().atMost(Duration.ofMinutes(1))
                .pollDelay(Duration.ZERO)
                .until(
                        () -> IntStream.range(0, nodes.size())
                                .filter(this::leads)
                                .findFirst(),
                        found -> found.isPresent())
                .getAsInt();
    }

    private boolean leads(int node) {
        return tryPost(node, "maintenance/status", Map.of())
                .filter(status ->
                        status.getAsJsonObject("header").get("member_id").equals(status.get("leader")))
                .isPresent();
    }

    @Override
    public void compact() {
        // etcd refuses to compact twice at one revision.
        JsonObject header = post("kv/put", Map.of("key", base64("compacted"))).getAsJsonObject("header");
        post("kv/compaction", Map.of("revision", header.get("revision"), "physical", true));
    }

    /** One that nobody renews. */
    public void grantLease(Duration ttl) {
        post("lease/grant", Map.of("TTL", ttl.toSeconds()));
    }

    /** Runs etcdctl against the first node, and returns its output. */
    public String etcdctl(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Programs.require("etcdctl", "etcd").toString(),
                "--endpoints=" + addresses(ports.subList(0, 1)),
                "--dial-timeout=30s",
                "--command-timeout=30s"));
        command.addAll(List.of(arguments));
        return Child.run(command);
    }

    /** Takes a backup, and returns what puts the cluster back to it. */
    public Runnable backUp() {
        String backup = folder.resolve("backup-" + UUID.randomUUID()).toString();
        etcdctl("snapshot", "save", backup);
        // Since 3.5, restoring is the job of etcdutl.
        Path tool = Optional.of(program.resolveSibling("etcdutl"))
                .filter(Files::isExecutable)
                .orElseGet(() -> Programs.require("etcdctl", "etcd"));
        return () -> {
            killAll();
            for (int i = 0; i < nodes.size(); i++) {
                FileSystemUtils.deleteRecursively(data(i).toFile());
                Child.run(Stream.concat(Stream.of(tool.toString(), "snapshot", "restore", backup), identity(i).stream())
                        .toList());
            }
            nodes.forEach(Child::restart);
        };
    }

    private JsonObject post(String call, Map<String, ?> request) {
        return IntStream.range(0, nodes.size())
                .mapToObj(node -> tryPost(node, call, request))
                .flatMap(Optional::stream)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No etcd node served " + call));
    }

    private Optional<JsonObject> tryPost(int node, String call, Map<String, ?> request) {
        try {
            HttpResponse<String> response = http.send(
                    HttpRequest.newBuilder(
                                    URI.create("http://" + Ports.LOOPBACK + ":" + ports.get(node) + "/v3/" + call))
                            // One of several may be paused.
                            .timeout(nodes.size() == 1 ? Duration.ofMinutes(1) : PATIENCE)
                            .POST(HttpRequest.BodyPublishers.ofString(JSON.toJson(request)))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            return response.statusCode() == 200
                    ? Optional.of(JSON.fromJson(response.body(), JsonObject.class))
                    : Optional.empty();
        } catch (IOException down) {
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
