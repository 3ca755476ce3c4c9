package io.offkv.it.etcd;

import com.google.protobuf.Message;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.WatchRequest;
import io.etcd.jetcd.api.WatchResponse;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.netty.NettyChannelBuilder;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.spi.Futures;
import io.offkv.store.etcd.EtcdCustomizer;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** Shows a test what a client sends, through the customizer. */
final class Wire implements EtcdCustomizer, ClientInterceptor {

    private final Queue<Message> sent = new ConcurrentLinkedQueue<>();
    private final Queue<String> streams = new ConcurrentLinkedQueue<>();

    /** Runs before each message goes out, on the thread that sends it. */
    volatile Consumer<Message> beforeSending = message -> {};

    /** Until it completes, requests on a watch stream wait while all others go out. */
    volatile CompletableFuture<Void> watchRequestsPass = CompletableFuture.completedFuture(null);

    private volatile long progress;

    /** The revision of etcd's latest progress report. */
    long progress() {
        return progress;
    }

    KvClient open(String url) {
        return KvClient.open(
                KvSettings.of(url).withTimeout(Duration.ofSeconds(60)).withCustomizer(this));
    }

    <T extends Message> List<T> sent(Class<T> type) {
        return sent.stream().filter(type::isInstance).map(type::cast).toList();
    }

    long streamsOf(String method) {
        return streams.stream().filter(method::equals).count();
    }

    /** Leaves out the pings of an idle connection. */
    long roundTrips(Runnable work) {
        sent.clear();
        work.run();
        return sent.stream()
                .filter(message -> !(message instanceof RangeRequest read && read.getCountOnly()))
                .count();
    }

    @Override
    public void customize(NettyChannelBuilder channel) {
        channel.intercept(this);
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        streams.add(method.getBareMethodName());
        return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
            @Override
            public void start(Listener<R> listener, Metadata headers) {
                super.start(
                        new SimpleForwardingClientCallListener<>(listener) {
                            @Override
                            public void onMessage(R message) {
                                super.onMessage(message);
                                if (message instanceof WatchResponse report
                                        && !report.getCreated()
                                        && report.getEventsCount() == 0) {
                                    progress = report.getHeader().getRevision();
                                }
                            }
                        },
                        headers);
            }

            @Override
            public void sendMessage(Q message) {
                beforeSending.accept((Message) message);
                sent.add((Message) message);
                if (message instanceof WatchRequest) {
                    Futures.onEnd(watchRequestsPass, () -> super.sendMessage(message));
                } else {
                    super.sendMessage(message);
                }
            }
        };
    }
}
