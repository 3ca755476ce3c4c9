package io.offkv.store.etcd;

import io.grpc.Attributes;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientStreamTracer;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Sends one request once, and knows whether it can have left. */
final class Exchange<R> extends ClientCall.Listener<R> {

    private static final Metadata.Key<String> TOKEN = Metadata.Key.of("token", Metadata.ASCII_STRING_MARSHALLER);

    /** Makes a member without a leader refuse at once, where it would hang or go silent. */
    private static final Metadata.Key<String> REQUIRE_LEADER =
            Metadata.Key.of("hasleader", Metadata.ASCII_STRING_MARSHALLER);

    private final CompletableFuture<R> answer = new CompletableFuture<>();
    private volatile boolean sent;

    private Exchange() {}

    /** Fails with an {@link RpcFailure}. Failing the future from outside cancels the request. */
    static <Q, R> CompletableFuture<R> send(Channel channel, Rpc<Q, R> rpc, String token, Call call) {
        Exchange<R> exchange = new Exchange<>();
        CallOptions options = CallOptions.DEFAULT
                .withDeadlineAfter(call.remainingNanos(), TimeUnit.NANOSECONDS)
                .withStreamTracerFactory(exchange.new Tracer());
        ClientCall<Q, R> stream = open(channel, rpc.method(), options, token, exchange);
        stream.request(1);
        stream.sendMessage(rpc.request());
        stream.halfClose();
        Futures.onDone(exchange.answer, done -> {}, error -> stream.cancel("abandoned", null));
        return exchange.answer;
    }

    /** An empty token is none. */
    static <Q, R> ClientCall<Q, R> open(
            Channel channel,
            MethodDescriptor<Q, R> method,
            CallOptions options,
            String token,
            ClientCall.Listener<R> listener) {
        Metadata headers = new Metadata();
        headers.put(REQUIRE_LEADER, "true");
        if (!token.isEmpty()) {
            headers.put(TOKEN, token);
        }
        // A caller that is itself serving gRPC must not pass its deadline or cancellation on to this stream.
        Context callers = Context.ROOT.attach();
        try {
            ClientCall<Q, R> stream = channel.newCall(method, options);
            stream.start(listener, headers);
            return stream;
        } finally {
            Context.ROOT.detach(callers);
        }
    }

    @Override
    public void onMessage(R message) {
        answer.complete(message);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
        if (!answer.isDone()) {
            answer.completeExceptionally(
                    new RpcFailure(status.isOk() ? Status.UNKNOWN.withDescription("an empty answer") : status, sent));
        }
    }

    private final class Tracer extends ClientStreamTracer.Factory {

        @Override
        public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo info, Metadata headers) {
            return new ClientStreamTracer() {
                @Override
                public void streamCreated(Attributes transport, Metadata sentHeaders) {
                    sent = true;
                }
            };
        }
    }
}
