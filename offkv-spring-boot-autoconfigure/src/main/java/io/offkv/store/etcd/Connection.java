package io.offkv.store.etcd;

import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.protobuf.ByteString;
import io.grpc.Channel;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.offkv.kv.Keys;
import io.offkv.kv.KvException;
import io.offkv.kv.KvSettings;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.StoreUrl;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * One connection to one member, until it is retired for being lost, silent or without a leader. It never reconnects:
 * gRPC would do that with pauses of up to two minutes, and only to the same member.
 */
final class Connection {

    static final Duration GREETING_TIMEOUT = Duration.ofSeconds(8);

    /** Silence is counted in beats, not read from the clock, so that a pause of this JVM is not blamed on the member. */
    private static final long BEAT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final int QUIET_BEATS_TO_PING = 2;
    private static final int QUIET_BEATS_TO_RETIRE = 5;

    /** A call that ran out of time sooner than this says nothing about the member. */
    private static final long TELLING_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

    private final StoreUrl.Address address;
    private final ManagedChannel channel;
    private final EventThread thread;
    private final Login login;
    private final CompletableFuture<KvException> retired = new CompletableFuture<>();
    private final Set<CompletableFuture<?>> reads = ConcurrentHashMap.newKeySet();
    private final AtomicLong answers = new AtomicLong();

    Connection(StoreUrl.Address address, ManagedChannel channel, EventThread thread, KvSettings settings) {
        this.address = address;
        this.channel = channel;
        this.thread = thread;
        this.login = new Login(settings, channel);
    }

    /** Succeeds once the member has shown that it can serve, and from then on watches over it. */
    CompletableFuture<Connection> greet() {
        return ping(Call.async(GREETING_TIMEOUT)).handle((served, error) -> {
            if (error != null) {
                KvException failure = Futures.toKvException(error);
                retire(failure);
                channel.shutdownNow();
                throw failure;
            }
            channel.notifyWhenStateChanged(
                    ConnectivityState.READY, () -> retire(new StoreUnavailableException("the connection was lost")));
            beatAgain(answers.get(), 0);
            return this;
        });
    }

    /** etcd checks rights only once it has a quorum and knows the user, so a denied read will do. */
    CompletableFuture<?> ping(Call call) {
        Rpc<?, ?> read = Rpc.read(
                Range.only(ByteString.copyFromUtf8(Keys.ROOT)).request().setCountOnly(true));
        return signed(read, call, true).handle((answer, error) -> {
            if (error != null && !(Futures.unwrap(error) instanceof RpcFailure failure && failure.lacksRight())) {
                throw explain(read, error);
            }
            return this;
        });
    }

    <R> CompletableFuture<R> call(Rpc<?, R> rpc, Call call) {
        return signed(rpc, call, true).exceptionally(error -> {
            throw explain(rpc, error);
        });
    }

    private static KvException explain(Rpc<?, ?> rpc, Throwable error) {
        return Futures.unwrap(error) instanceof RpcFailure failure
                ? failure.explain(rpc.writes(), rpc.revision())
                : Futures.toKvException(error);
    }

    private <R> CompletableFuture<R> signed(Rpc<?, R> rpc, Call call, boolean firstTry) {
        if (!login.hasCredentials()) {
            return send(rpc, Login.NO_TOKEN, call);
        }
        return thread.within(call, login.token(), "no answer to signing in")
                .thenCompose(token -> send(rpc, token, call).exceptionallyCompose(error -> {
                    if (Futures.unwrap(error) instanceof RpcFailure failure && failure.needsNewToken()) {
                        login.forget(token);
                        if (firstTry) {
                            return signed(rpc, call, false);
                        }
                    }
                    return failedFuture(error);
                }));
    }

    @SuppressWarnings("CollectionUndefinedEquality") // Identity is what is meant.
    private <R> CompletableFuture<R> send(Rpc<?, R> rpc, String token, Call call) {
        if (call.isExpired()) {
            return failedFuture(new StoreUnavailableException("time ran out before the request was sent"));
        }
        long sentAt = System.nanoTime();
        long answersBefore = answers.get();
        CompletableFuture<R> answer = Exchange.send(channel, rpc, token, call);
        if (!rpc.writes()) {
            reads.add(answer);
            if (isRetired()) {
                answer.completeExceptionally(retired.join());
            }
        }
        return answer.whenComplete((value, error) -> {
            reads.remove(answer);
            if (!(error instanceof RpcFailure failure) || !(failure.isTimeout() || failure.blamesMember())) {
                heard();
            } else if (failure.blamesMember()
                    || (answers.get() == answersBefore && System.nanoTime() - sentAt > TELLING_WAIT_NANOS)) {
                retire(failure.explain(false, 0));
            }
        });
    }

    void heard() {
        answers.incrementAndGet();
    }

    private void beatAgain(long answersSeen, int quietBeats) {
        var unused = thread.after(BEAT_NANOS, () -> {
            long answersNow = answers.get();
            int quiet = answersNow == answersSeen ? quietBeats + 1 : 0;
            if (quiet == QUIET_BEATS_TO_RETIRE) {
                retire(new StoreUnavailableException("the connection went silent"));
            }
            if (!isRetired()) {
                if (quiet == QUIET_BEATS_TO_PING) {
                    Futures.onDone(ping(Call.async(GREETING_TIMEOUT)), served -> {}, this::pingFailed);
                }
                beatAgain(answersNow, quiet);
            }
        });
    }

    private void pingFailed(Throwable error) {
        // A password that was changed leaves the connection, and its running watches, as good as they were.
        if (error instanceof PermissionDeniedException) {
            heard();
        }
    }

    /** Reads fail now, to be tried elsewhere. Writes keep waiting, since only this member can tell their outcome. */
    void retire(KvException reason) {
        if (retired.complete(reason)) {
            channel.shutdown();
            reads.forEach(read -> read.completeExceptionally(reason));
        }
    }

    private boolean isRetired() {
        return retired.isDone();
    }

    void onRetired(Consumer<KvException> action) {
        Futures.onDone(retired, action, never -> {});
    }

    StoreUrl.Address address() {
        return address;
    }

    Channel channel() {
        return channel;
    }

    CompletableFuture<String> token() {
        return login.token();
    }
}
