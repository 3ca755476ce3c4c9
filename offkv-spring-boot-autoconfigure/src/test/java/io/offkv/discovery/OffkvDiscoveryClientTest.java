package io.offkv.discovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyCollection;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;
import static org.mockito.Mockito.when;

import io.offkv.kv.Change;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.Snapshot;
import io.offkv.kv.Watch;
import io.offkv.kv.WatchEvent;
import io.offkv.kv.WatchListener;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.mockito.ArgumentCaptor;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.event.HeartbeatEvent;

class OffkvDiscoveryClientTest {

    private static final String UP = Records.json(InstanceStatus.UP);

    private final KvClient store = KvClient.open("mem://" + UUID.randomUUID());

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void lookUpsCostNoCallAndNoWatch() {
        store.put("/services/shop/a", UP);
        store.put("/services/shop/b", "not a record");
        KvClient observed = mock(KvClient.class, delegatesTo(store));
        try (OffkvDiscoveryClient client = open(observed, List.of(), () -> {})) {
            for (int i = 0; i < 100_000; i++) {
                assertThat(client.getInstances("unknown/" + i)).isEmpty();
            }
            assertThat(client.getInstances("shop"))
                    .extracting(ServiceInstance::getInstanceId)
                    .containsExactly("a");
            assertThat(client.getServices()).containsExactly("shop");
            verify(observed).watch(anyCollection(), any());
            verifyNoMoreInteractions(observed);
        }
    }

    @Test
    void canBeLimitedToSomeServices() {
        Stream.of("shop", "shop2", "till").forEach(name -> store.put("/services/" + name + "/a", UP));
        try (OffkvDiscoveryClient client = open(store, List.of("till", "shop"), () -> {})) {
            assertThat(client.getServices()).containsExactly("shop", "till");
        }
    }

    @Test
    void withNoListYetTheReactiveClientDoesNotBlockAndAnErrorIsNotAnEmptyList() {
        CompletableFuture<Snapshot> started = new CompletableFuture<>();
        Watch watch = mock(Watch.class);
        when(watch.started()).thenAnswer(call -> started.copy());
        KvClient silent = mock(KvClient.class);
        ArgumentCaptor<WatchListener> listener = ArgumentCaptor.forClass(WatchListener.class);
        when(silent.watch(anyCollection(), listener.capture())).thenReturn(watch);
        try (OffkvDiscoveryClient client = open(silent, List.of(), () -> {})) {
            var instances = new OffkvReactiveDiscoveryClient(client)
                    .getInstances("shop")
                    .collectList();
            CompletableFuture<List<ServiceInstance>> early = instances.toFuture();
            assertThat(early).isNotDone();

            started.completeExceptionally(new PermissionDeniedException("refused"));
            assertThatThrownBy(early::join).hasCauseInstanceOf(PermissionDeniedException.class);
            assertThatThrownBy(client::getServices).isInstanceOf(PermissionDeniedException.class);

            store.put("/services/shop/a", UP);
            Entry entry = store.get("/services/shop/a");
            listener.getValue()
                    .onChange(new WatchEvent(store.tree("/"), List.of(new Change(entry.key(), null, entry))));
            assertThat(instances.toFuture().getNow(List.of())).hasSize(1);
        }
    }

    @Test
    void aStuckHeartbeatListenerDelaysNoList() {
        Semaphore release = new Semaphore(0);
        List<Object> beats = new CopyOnWriteArrayList<>();
        try (Heartbeats heartbeats = new Heartbeats(event -> {
                    beats.add(((HeartbeatEvent) event).getValue());
                    release.acquireUninterruptibly();
                    throw new IllegalStateException("a listener's own fault");
                });
                OffkvDiscoveryClient client = open(store, List.of(), heartbeats::changed)) {
            heartbeats.start();
            store.put("/services/shop/a", UP);
            await().until(() -> beats.size() == 1);
            store.put("/services/shop/b", UP);
            await().until(() -> client.getInstances("shop").size() == 2);
            release.release(2);
            await().until(() -> beats.equals(List.of(1L, 2L)));
        }
    }

    private static OffkvDiscoveryClient open(KvClient client, List<String> services, Runnable onChange) {
        return new OffkvDiscoveryClient(client, services, Duration.ZERO, onChange);
    }
}
