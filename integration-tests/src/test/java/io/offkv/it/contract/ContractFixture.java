package io.offkv.it.contract;

import io.offkv.it.kit.Recorder;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** What every part of the contract starts from: a client on an empty tree. */
abstract class ContractFixture {

    private final List<KvClient> opened = new CopyOnWriteArrayList<>();
    protected String url;
    protected KvClient kv;

    /** The URL of an empty tree that no other test uses. */
    protected abstract String freshUrl();

    /** Whether the store can be read and watched as of a revision. */
    protected abstract boolean keepsHistory();

    @BeforeEach
    void openClient() {
        url = freshUrl();
        kv = another();
    }

    @AfterEach
    void closeClients() {
        opened.parallelStream().forEach(KvClient::close);
    }

    /** One more client on the same tree. */
    protected KvClient another() {
        KvClient client = KvClient.open(KvSettings.of(url).withTimeout(Duration.ofSeconds(30)));
        opened.add(client);
        return client;
    }

    protected Map<String, String> texts(String key) {
        return Recorder.texts(kv.tree(key));
    }

    protected Recorder record(String... keys) {
        Recorder recorder = new Recorder();
        kv.watch(List.of(keys), recorder).started().join();
        return recorder;
    }

    /** Runs the job on that many threads at once, and fails if one does. */
    protected static void inParallel(int threads, java.util.function.IntConsumer job) {
        IntStream.range(0, threads)
                .mapToObj(number ->
                        CompletableFuture.runAsync(() -> job.accept(number), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
