package io.offkv.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import io.offkv.config.OffkvConfig;
import io.offkv.config.OffkvConfigStatusEvent;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvException;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.Txn;
import io.offkv.kv.TxnFailedException;
import io.offkv.kv.spi.Backoff;
import io.offkv.kv.spi.Futures;
import io.offkv.kv.spi.Threads;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationListener;

/** Keeps this instance's {@link FleetMember} in a leased key under {@code /fleet/<app>}, and reads the others'. */
public final class Fleet implements ApplicationListener<OffkvConfigStatusEvent>, AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Fleet.class);
    private static final Gson JSON = new Gson();

    /** One change makes every instance write, so they spread their writes over this time and fold a burst into one. */
    private static final long SPREAD_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final long AFTER_REFUSAL_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final KvClient client;
    private final OffkvConfig config;
    private final String id;
    private final String folder;
    private final String key;
    private final ScheduledExecutorService writer = Threads.timer("fleet");
    private final AtomicBoolean due = new AtomicBoolean();
    private volatile CompletableFuture<?> erased = completedFuture(true);
    private int failures;

    public Fleet(KvClient client, OffkvConfig config, String application, String id) {
        this.client = client;
        this.config = config;
        this.id = id;
        this.folder = "/fleet/" + URLEncoder.encode(application, UTF_8);
        this.key = folder + "/" + UUID.randomUUID();
    }

    String id() {
        return id;
    }

    /** Records that cannot be read, such as those edited by hand, are left out. */
    CompletableFuture<List<FleetMember>> members() {
        return client.async()
                .tree(folder)
                .thenApply(tree -> tree.below(folder).values().stream()
                        .flatMap(entry -> parse(entry).stream())
                        .sorted(Comparator.comparing(FleetMember::id))
                        .toList());
    }

    private static Optional<FleetMember> parse(Entry entry) {
        try {
            return Optional.ofNullable(JSON.fromJson(entry.text(), FleetMember.class))
                    .filter(member -> Objects.nonNull(member.id()));
        } catch (JsonParseException e) {
            return Optional.empty();
        }
    }

    @Override
    public void onApplicationEvent(OffkvConfigStatusEvent event) {
        publishSoon();
    }

    private void publishSoon() {
        publishAfter(ThreadLocalRandom.current().nextLong(SPREAD_NANOS));
    }

    private void publishAfter(long nanos) {
        if (due.compareAndSet(false, true)) {
            var unused = writer.schedule(this::publish, nanos, TimeUnit.NANOSECONDS);
        }
    }

    private void publish() {
        due.set(false);
        try {
            write(JSON.toJson(FleetMember.of(id, config.status())));
            failures = 0;
            if (erased.isDone()) {
                erased = client.whenExistenceDiffers(key, true);
                Futures.onDone(erased, gone -> publishSoon(), ended -> {});
            }
        } catch (StoreUnavailableException | OutcomeUnknownException | TxnFailedException e) {
            publishAfter(Backoff.nanosAfter(++failures));
        } catch (KvException e) {
            if (failures++ == 0 && !writer.isShutdown()) {
                log.warn("This instance is missing from the fleet view: {}", e.getMessage());
            }
            publishAfter(AFTER_REFUSAL_NANOS);
        }
    }

    private void write(String value) {
        try {
            client.commit(Txn.begin().set(key, value));
        } catch (TxnFailedException missing) {
            client.commit(Txn.begin().put(folder, "").createLeased(key, value));
        }
    }

    /** The key goes with the client's lease. */
    @Override
    public void close() {
        writer.shutdown();
        erased.cancel(false);
    }
}
