package io.offkv.store.etcd;

import io.offkv.kv.KvSettings;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.StoreUrl;
import io.offkv.kv.spi.Threads;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A way to the cluster: one connection at a time, made when needed, and after a failure made to the next member. */
final class Link {

    private static final int DEFAULT_PORT = 2379;

    /** A thousand watches that each try again must not each connect again. */
    private static final long FAILURE_KEPT_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final KvSettings settings;
    private final List<StoreUrl.Address> addresses;
    private final AtomicInteger preferred;
    private final EventThread thread;
    private final Channels channels;
    private final ExecutorService connectors = Threads.elastic("etcd-connect");
    private final AtomicInteger retirements = new AtomicInteger();
    private final AtomicReference<@Nullable CompletableFuture<Connection>> current = new AtomicReference<>();

    /** {@code preferred} is the index of the address to try first, which the links of one client learn together. */
    Link(String job, KvSettings settings, AtomicInteger preferred) {
        this.settings = settings;
        this.addresses = settings.url().addresses(DEFAULT_PORT);
        this.preferred = preferred;
        this.thread = new EventThread(job);
        this.channels = new Channels(settings, thread);
    }

    EventThread thread() {
        return thread;
    }

    <R> CompletableFuture<R> call(Rpc<?, R> rpc, Call call) {
        return connection(call).thenCompose(connection -> connection.call(rpc, call));
    }

    CompletableFuture<Connection> connection(Call call) {
        return thread.within(call, connection(), "no address answered");
    }

    CompletableFuture<Connection> connection() {
        while (true) {
            CompletableFuture<Connection> existing = current.get();
            if (existing != null) {
                return existing;
            }
            CompletableFuture<Connection> next = new CompletableFuture<>();
            if (current.compareAndSet(null, next)) {
                dial(next);
                return next;
            }
        }
    }

    private void dial(CompletableFuture<Connection> next) {
        CompletableFuture<Connection> race = Race.among(addresses, preferred.get(), this::connect, thread);
        Futures.onDone(race, connection -> adopt(connection, next), error -> {
            var unused = thread.after(FAILURE_KEPT_NANOS, () -> current.set(null));
            next.completeExceptionally(error);
        });
    }

    private void adopt(Connection connection, CompletableFuture<Connection> next) {
        int index = addresses.indexOf(connection.address());
        preferred.set(index);
        connection.onRetired(reason -> {
            retirements.incrementAndGet();
            preferred.compareAndSet(index, index + 1);
            current.set(null);
        });
        next.complete(connection);
    }

    /** A name is resolved anew each time, and may stand for several members. */
    private CompletableFuture<Connection> connect(StoreUrl.Address address) {
        return CompletableFuture.supplyAsync(() -> resolve(address), connectors)
                .thenCompose(ips -> Race.among(ips, retirements.get(), ip -> connect(address, ip), thread));
    }

    private CompletableFuture<Connection> connect(StoreUrl.Address address, InetAddress ip) {
        // Customizers are users' code, which must not hold up the event thread.
        return CompletableFuture.supplyAsync(() -> channels.open(address, ip), connectors)
                .thenCompose(channel -> new Connection(address, channel, thread, settings).greet());
    }

    private static List<InetAddress> resolve(StoreUrl.Address address) {
        try {
            return List.of(InetAddress.getAllByName(address.host()));
        } catch (UnknownHostException e) {
            throw new StoreUnavailableException("the host " + address.host() + " is unknown", e);
        }
    }

    void close() {
        connectors.shutdownNow();
        channels.close();
        thread.close();
    }
}
