package io.offkv.discovery;

import io.offkv.kv.spi.Threads;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cloud.client.discovery.event.HeartbeatEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;

/**
 * Publishes a {@link HeartbeatEvent} after the lists change, while the context runs. It has a thread of its own, so a
 * slow listener delays no list; changes that come meanwhile share the next event.
 */
public final class Heartbeats implements SmartLifecycle, AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Heartbeats.class);

    private final ApplicationEventPublisher publisher;
    private final ExecutorService thread = Threads.timer("heartbeat");
    private final AtomicLong changes = new AtomicLong();
    private final AtomicBoolean queued = new AtomicBoolean();
    private volatile boolean running;
    private long published;

    public Heartbeats(ApplicationEventPublisher publisher) {
        this.publisher = publisher;
    }

    public void changed() {
        changes.incrementAndGet();
        wake();
    }

    private void wake() {
        if (running && !queued.getAndSet(true)) {
            thread.execute(this::publish);
        }
    }

    private void publish() {
        queued.set(false);
        long latest = changes.get();
        if (running && latest > published) {
            published = latest;
            try {
                publisher.publishEvent(new HeartbeatEvent(this, latest));
            } catch (RuntimeException e) {
                log.error("A listener of HeartbeatEvent failed", e);
            }
        }
    }

    @Override
    public void start() {
        running = true;
        wake();
    }

    @Override
    public void stop() {
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
