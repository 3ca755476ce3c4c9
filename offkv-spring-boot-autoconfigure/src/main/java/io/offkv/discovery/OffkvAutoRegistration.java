package io.offkv.discovery;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.cloud.client.discovery.event.InstancePreRegisteredEvent;
import org.springframework.cloud.client.discovery.event.InstanceRegisteredEvent;
import org.springframework.cloud.client.serviceregistry.AutoServiceRegistration;
import org.springframework.cloud.client.serviceregistry.Registration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;

/**
 * Keeps this app registered while its context runs and it accepts traffic. On the way down it deregisters and gives
 * callers time to notice, before the web server stops taking requests.
 */
public final class OffkvAutoRegistration
        implements AutoServiceRegistration,
                SmartLifecycle,
                ApplicationListener<AvailabilityChangeEvent<ReadinessState>> {

    /** Stops just before Boot's graceful shutdown, which is 1024 below the default. */
    private static final int PHASE = DEFAULT_PHASE - 512;

    private final ApplicationContext context;
    private final OffkvServiceRegistry registry;
    private final Registration registration;
    private final Duration shutdownDelay;
    private final AtomicBoolean announced = new AtomicBoolean();
    private volatile boolean running;
    private volatile boolean ready;
    private volatile boolean registered;
    private CompletableFuture<Boolean> attempt = completedFuture(true);

    /** When the attempt to deregister ended, by {@link System#nanoTime}. Null if callers never knew of this app. */
    private volatile @Nullable CompletableFuture<Long> withdrawnAt;

    public OffkvAutoRegistration(
            ApplicationContext context,
            OffkvServiceRegistry registry,
            Registration registration,
            Duration shutdownDelay) {
        this.context = context;
        this.registry = registry;
        this.registration = registration;
        this.shutdownDelay = shutdownDelay;
    }

    public Registration registration() {
        return registration;
    }

    /** UP, OUT_OF_SERVICE or DOWN, as last set through the registry. */
    public String status() {
        return registry.getStatus(registration);
    }

    /** Answers from memory and the local clock. */
    public RegistrationState state() {
        if (registered) {
            return registry.stateOf(registration);
        }
        return registration.getPort() > 0
                ? RegistrationState.withdrawn("the app does not accept traffic")
                : new RegistrationState(
                        RegistrationState.Kind.NOT_APPLICABLE,
                        "the app has no web server, and offkv.discovery.port is not set");
    }

    @Override
    public void onApplicationEvent(AvailabilityChangeEvent<ReadinessState> event) {
        // A child context's events come here too, and say nothing about this one.
        if (event.getSource() instanceof ApplicationContext source && !source.equals(context)) {
            return;
        }
        ready = event.getState() == ReadinessState.ACCEPTING_TRAFFIC;
        update();
    }

    @Override
    public void start() {
        running = true;
        update();
    }

    /** Only the first registration is waited for: later changes of readiness may come from an event loop. */
    private void update() {
        if (isDue() && !announced.getAndSet(true)) {
            context.publishEvent(new InstancePreRegisteredEvent(this, registration));
            Patience.await(follow());
            context.publishEvent(new InstanceRegisteredEvent<>(this, registration));
        } else {
            var unused = follow();
        }
    }

    private boolean isDue() {
        return running && ready && registration.getPort() > 0;
    }

    private synchronized CompletableFuture<Boolean> follow() {
        boolean due = isDue();
        if (due && !registered) {
            attempt = registry.beginRegister(registration);
        } else if (!due && registered) {
            attempt = registry.beginDeregister(registration);
            withdrawnAt = attempt.handle((done, error) -> System.nanoTime());
        }
        registered = due;
        return attempt;
    }

    @Override
    public void stop() {
        running = false;
        update();
        CompletableFuture<Long> withdrawal = withdrawnAt;
        if (withdrawal != null) {
            Patience.await(withdrawal);
            long since = withdrawal.getNow(System.nanoTime());
            try {
                TimeUnit.NANOSECONDS.sleep(shutdownDelay.toNanos() - (System.nanoTime() - since));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** The web server of a paused test context keeps listening. */
    @Override
    public boolean isPauseable() {
        return false;
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
