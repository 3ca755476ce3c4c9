package io.offkv.it.leader;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.coordination.Locks;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.TcpProxy;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Clients that stand for separate processes on one empty tree, and an operator who looks on. */
final class Fleet implements AutoCloseable {

    /** Every store grants this, or its least above it. */
    static final Duration SHORT_TTL = Duration.ofSeconds(4);

    /** Outlasts any stall of a busy machine. */
    static final Duration LONG_TTL = Duration.ofSeconds(40);

    final String url;
    final KvClient operator;
    private final TestStore store;
    final String prefix = TestStore.freshPrefix();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    Fleet(TestStore store) {
        this.store = store;
        this.url = store == TestStore.MEMORY ? store.freshUrl() : store.shared().url(prefix);
        this.operator = client();
    }

    static <T> Future<T> elsewhere(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    <T extends AutoCloseable> T own(T resource) {
        opened.push(resource);
        return resource;
    }

    KvClient client() {
        return client(url, LONG_TTL);
    }

    KvClient client(TcpProxy link, Duration ttl) {
        return client(store.shared().url(List.of(link.port()), prefix), ttl);
    }

    TcpProxy link() {
        return own(new TcpProxy(store.shared().ports().get(0)));
    }

    Locks locks() {
        return locks(client());
    }

    Locks locks(KvClient client) {
        return own(Locks.open(client));
    }

    /** The keys of a queue, front first. */
    List<String> queue(String folder) {
        return operator.tree(folder).entries().values().stream()
                .filter(Entry::isLeased)
                .sorted(Comparator.comparingLong(Entry::createdVersion))
                .map(Entry::key)
                .toList();
    }

    void awaitQueue(String folder, int places) {
        Eventually.holds(() -> assertThat(queue(folder)).hasSize(places));
    }

    void awaitNoLocks() {
        Eventually.holds(() -> assertThat(operator.children("/locks")).isEmpty());
    }

    private KvClient client(String through, Duration ttl) {
        return own(KvClient.open(KvSettings.of(through).withSessionTtl(ttl).withTimeout(Duration.ofSeconds(30))));
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }
}
