package io.offkv.leader;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import io.offkv.coordination.Grant;
import io.offkv.coordination.LockLostException;
import io.offkv.kv.Entry;
import io.offkv.kv.Keys;
import io.offkv.kv.KvClient;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.Txn;
import io.offkv.kv.TxnFailedException;
import io.offkv.kv.spi.Backoff;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the store remembers of one cron job. Only a leader changes it, under its fence. */
final class TickRecord {

    /**
     * The stored JSON, with instants in ISO 8601.
     *
     * @param tick the latest tick that a leader has begun
     * @param run tells the writer its own claim after a lost reply
     * @param since from when leaders have had this schedule; earlier ticks of it were never due
     */
    private record State(String tick, String run, String schedule, String since) {

        static final State NONE = new State(Instant.EPOCH.toString(), "", "", Instant.EPOCH.toString());

        State under(String current, Instant now) {
            return schedule.equals(current) ? this : new State(tick, run, current, now.toString());
        }
    }

    private static final Logger log = LoggerFactory.getLogger(TickRecord.class);
    private static final Gson JSON = new Gson();

    private final KvClient client;
    private final String key;

    TickRecord(KvClient client, String key) {
        this.client = client;
        this.key = key;
    }

    /** Says whether the caller is the one to run this tick. */
    boolean claim(Grant term, CronSchedule schedule, Instant tick) {
        String run = UUID.randomUUID().toString();
        return update(
                        term,
                        state -> tick.isAfter(Instant.parse(state.tick()))
                                ? new State(tick.toString(), run, state.schedule(), state.since())
                                        .under(schedule.text(), tick)
                                : state)
                .filter(state -> state.run().equals(run))
                .isPresent();
    }

    /** The schedule's latest tick, if it was due and nobody has begun it. Notes a schedule that is new. */
    Optional<Instant> missed(Grant term, CronSchedule schedule, Instant now) {
        return update(term, state -> state.under(schedule.text(), now))
                .flatMap(state -> schedule.latest(now)
                        .filter(tick -> tick.isAfter(Instant.parse(state.tick()))
                                && tick.isAfter(Instant.parse(state.since()))));
    }

    /** Keeps trying for as long as the term lasts, and gives nothing if that ends first. */
    private Optional<State> update(Grant term, UnaryOperator<State> change) {
        for (int failures = 1; term.isHeld(); failures++) {
            try {
                Optional<Entry> stored = client.find(key);
                State before = stored.map(this::parse).orElse(State.NONE);
                State after = change.apply(before);
                if (!after.equals(before)) {
                    String json = JSON.toJson(after);
                    client.commit(term.guard(stored.map(entry ->
                                    Txn.begin().check(key, entry.version()).set(key, json))
                            .orElseGet(
                                    () -> Txn.begin().put(Keys.parent(key), "").create(key, json))));
                }
                return Optional.of(after);
            } catch (TxnFailedException | StoreUnavailableException | OutcomeUnknownException | LockLostException e) {
                log.debug("{} will be read again", key, e);
                LockSupport.parkNanos(Backoff.nanosAfter(failures));
            }
        }
        return Optional.empty();
    }

    private State parse(Entry entry) {
        try {
            State state = JSON.fromJson(entry.text(), State.class);
            if (state != null
                    && Stream.of(state.tick(), state.run(), state.schedule(), state.since())
                            .allMatch(Objects::nonNull)) {
                return new State(
                        Instant.parse(state.tick()).toString(),
                        state.run(),
                        state.schedule(),
                        Instant.parse(state.since()).toString());
            }
        } catch (JsonParseException | DateTimeParseException e) {
            log.debug("{} cannot be parsed", key);
        }
        log.warn("{} is not a record of a cron job's ticks, and will be overwritten", key);
        return State.NONE;
    }
}
