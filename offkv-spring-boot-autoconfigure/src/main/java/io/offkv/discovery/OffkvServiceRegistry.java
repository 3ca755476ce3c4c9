package io.offkv.discovery;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvException;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.Threads;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.client.serviceregistry.Registration;
import org.springframework.cloud.client.serviceregistry.ServiceRegistry;

/**
 * Keeps instances registered under the client's lease, through lost leases, store restarts and erased keys.
 *
 * <p>Each change waits for one attempt and throws its {@link KvException}. The change still stands, and is applied once
 * the store allows.
 */
public final class OffkvServiceRegistry implements ServiceRegistry<Registration>, AutoCloseable {

    private final KvClient client;
    private final ScheduledExecutorService thread = Threads.timer("registration");
    private final Map<String, Reconciler> reconcilers = new ConcurrentHashMap<>();

    /** A status outlasts a deregistration, so that a lapse in readiness cannot undo an operator's order. */
    private final Map<String, InstanceStatus> statuses = new ConcurrentHashMap<>();

    private final long registeredAtMillis = System.currentTimeMillis();
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();

    public OffkvServiceRegistry(KvClient client) {
        this.client = client;
    }

    @Override
    public void register(@Nullable Registration registration) {
        await(beginRegister(requireNonNull(registration)));
    }

    @Override
    public void deregister(@Nullable Registration registration) {
        await(beginDeregister(requireNonNull(registration)));
    }

    /** Takes UP, OUT_OF_SERVICE or DOWN. Callers use only instances that are UP. */
    @Override
    public void setStatus(Registration registration, String status) {
        await(beginSetStatus(registration, InstanceStatus.of(status)));
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The signature is Spring Cloud's.
    public <T> T getStatus(Registration registration) {
        return (T) statusOf(registration).name();
    }

    synchronized CompletableFuture<Boolean> beginRegister(Registration registration) {
        if (closed.isDone()) {
            throw new IllegalStateException("The service registry is closed");
        }
        String key = keyOf(registration);
        String record = recordOf(key, registration);
        return reconcilers
                .computeIfAbsent(key, absent -> new Reconciler(client, key, thread, gone -> release(key, gone)))
                .want(record);
    }

    synchronized CompletableFuture<Boolean> beginDeregister(Registration registration) {
        Reconciler reconciler = reconcilers.get(keyOf(registration));
        return reconciler == null ? completedFuture(true) : reconciler.want(null);
    }

    private synchronized CompletableFuture<Boolean> beginSetStatus(Registration registration, InstanceStatus status) {
        String key = keyOf(registration);
        if (status == initialStatus(registration)) {
            statuses.remove(key);
        } else {
            statuses.put(key, status);
        }
        Reconciler reconciler = reconcilers.get(key);
        return reconciler != null && reconciler.isWanted() ? beginRegister(registration) : completedFuture(true);
    }

    RegistrationState stateOf(Registration registration) {
        Reconciler reconciler = reconcilers.get(keyOf(registration));
        return reconciler != null && reconciler.isWanted()
                ? reconciler.state()
                : RegistrationState.withdrawn("the app has deregistered");
    }

    private synchronized void release(String key, Reconciler reconciler) {
        if (!reconciler.isWanted()) {
            reconcilers.remove(key, reconciler);
        }
    }

    private InstanceStatus statusOf(Registration registration) {
        return statuses.getOrDefault(keyOf(registration), initialStatus(registration));
    }

    private static InstanceStatus initialStatus(Registration registration) {
        return InstanceStatus.isUp(registration) ? InstanceStatus.UP : InstanceStatus.OUT_OF_SERVICE;
    }

    private String recordOf(String key, Registration registration) {
        try {
            return RecordWriter.write(key, registration, statusOf(registration), registeredAtMillis);
        } catch (InvalidRecordException e) {
            throw new InvalidSettingsException(
                    key + " cannot be registered: " + e.getMessage() + ". See the offkv.discovery.* properties");
        }
    }

    private static String keyOf(Registration registration) {
        String id = registration.getInstanceId();
        return ServiceKeys.instance(
                registration.getServiceId(), id != null ? id : registration.getHost() + ":" + registration.getPort());
    }

    private void await(CompletableFuture<Boolean> attempt) {
        try {
            CompletableFuture.anyOf(attempt, closed).join();
        } catch (CompletionException e) {
            throw Futures.toKvException(e);
        }
    }

    /** Deregisters what is left. If the store does not answer soon, the keys go with the client's lease. */
    @Override
    public void close() {
        List<CompletableFuture<Boolean>> withdrawals;
        synchronized (this) {
            closed.completeExceptionally(new KvException("The service registry is closed"));
            withdrawals = reconcilers.values().stream()
                    .filter(Reconciler::isWanted)
                    .map(reconciler -> reconciler.want(null))
                    .toList();
        }
        Patience.await(Futures.all(withdrawals));
        thread.shutdownNow();
    }
}
