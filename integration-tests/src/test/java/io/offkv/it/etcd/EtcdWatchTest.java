package io.offkv.it.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcd.jetcd.api.TxnRequest;
import io.etcd.jetcd.api.WatchRequest;
import io.grpc.Context;
import io.offkv.it.kit.Eventually;
import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TcpProxy;
import io.offkv.kv.KvClient;
import io.offkv.kv.Txn;
import io.offkv.kv.Watch;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EtcdWatchTest extends EtcdFixture {

    @Test
    void aThousandWatchesShareOneStreamAndLeaveNothingOnIt() {
        kv.create("/w", "");
        List<Recorder> recorders = Stream.generate(Recorder::new).limit(1000).toList();
        List<Watch> watches = IntStream.range(0, 1000)
                .mapToObj(i -> kv.watch("/w/k" + i, recorders.get(i)))
                .toList();
        watches.forEach(watch -> watch.started().join());

        fill(kv, "/w", 1000, 0);
        Eventually.holds(() -> assertThat(recorders).allMatch(recorder -> recorder.events.size() == 2));
        watches.forEach(Watch::close);

        assertThat(wire.streamsOf("Watch")).isOne();
        Eventually.holds(() -> assertThat(wire.sent(WatchRequest.class))
                .filteredOn(WatchRequest::hasCancelRequest)
                .hasSize(1000));
    }

    @Test
    void aWatchClosedBeforeEtcdAnswersIsCancelledToo() {
        CompletableFuture<Watch> watch = new CompletableFuture<>();
        wire.beforeSending = message -> {
            if (message instanceof WatchRequest request && request.hasCreateRequest()) {
                watch.join().close();
            }
        };
        watch.complete(kv.watch("/w", new Recorder()));

        Eventually.holds(() -> assertThat(wire.sent(WatchRequest.class)).anyMatch(WatchRequest::hasCancelRequest));
    }

    @Test
    void aTransactionAcrossSubtreesArrivesWithoutARead() {
        Recorder recorder = record("/a", "/c");
        int reads = wire.sent(TxnRequest.class).size();

        try (KvClient writer = KvClient.open(etcd.url(prefix))) {
            writer.commit(Txn.begin().create("/a", "1").create("/b", "1").create("/c", "1"));
        }

        recorder.awaitState(Map.of("/a", "1", "/c", "1"));
        assertThat(recorder.events).hasSize(2);
        assertThat(wire.sent(TxnRequest.class)).hasSize(reads);
    }

    @Test
    void aWriteBetweenTheReadAndTheWatchIsNotLost() {
        wire.watchRequestsPass = new CompletableFuture<>();
        Recorder recorder = new Recorder();
        kv.watch("/w", recorder);
        Eventually.holds(() -> assertThat(wire.sent(WatchRequest.class)).isNotEmpty());
        kv.ping();

        kv.set("/w", "between");
        wire.watchRequestsPass.complete(null);

        recorder.awaitState(Map.of("/w", "between"));
    }

    @Test
    void busyKeysBetweenTheSubtreesStopBeingSent() {
        try (TcpProxy link = new TcpProxy(etcd.ports().get(0));
                KvClient watching = KvClient.open(etcd.url(List.of(link.port()), prefix))) {
            Recorder recorder = new Recorder();
            watching.watch(List.of("/a", "/c"), recorder).started().join();
            kv.set("/b", new byte[1024 * 1024]);
            kv.set("/a", "0");
            recorder.awaitState(Map.of("/a", "0"));

            long before = link.bytesToClient();
            for (int i = 1; i <= 50; i++) {
                kv.commit(Txn.begin()
                        .set("/a", "" + i)
                        .set("/b", new byte[20_000])
                        .put("/c", "" + i));
            }
            recorder.awaitState(Map.of("/a", "50", "/c", "50"));

            assertThat(link.bytesToClient() - before).isLessThan(50 * 20_000 / 4);
            assertThat(recorder.errors).isEmpty();
            assertThat(recorder.events.subList(2, recorder.events.size()))
                    .extracting(event -> Recorder.texts(event.snapshot()))
                    .allSatisfy(texts -> assertThat(texts.get("/a")).isEqualTo(texts.get("/c")));
        }
    }

    @Test
    void anEraseOfMoreThanGrpcsDefaultMessageSizeIsOneChange() {
        String top = "/" + "t".repeat(1000);
        fill(kv, top, 4400, 0);
        Recorder recorder = record(top);

        kv.erase(top);

        recorder.awaitState(Map.of());
        assertThat(recorder.events).hasSize(2);
        assertThat(recorder.errors).isEmpty();
    }

    @Test
    void moreSubtreesThanOneTransactionCanReadAreWatchedAsOne() {
        fill(kv, "/w", 100, 0);

        Recorder recorder = record(kv.children("/w").toArray(String[]::new));

        assertThat(recorder.events.get(0).snapshot().size()).isEqualTo(100);
    }

    @Test
    void theCallersGrpcContextCancelsNothing() {
        Context.CancellableContext served = Context.current().withCancellation();
        served.cancel(null);

        served.run(() -> kv.set("/a", "1"));

        assertThat(kv.get("/a").text()).isEqualTo("1");
    }
}
