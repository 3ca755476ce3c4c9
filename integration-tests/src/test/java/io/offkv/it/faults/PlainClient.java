package io.offkv.it.faults;

import io.offkv.coordination.Locks;
import io.offkv.it.faults.history.Event;
import io.offkv.it.faults.history.Journal;
import io.offkv.it.faults.history.Status;
import io.offkv.it.faults.work.Actor;
import io.offkv.it.faults.work.Crew;
import io.offkv.it.faults.work.Publisher;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import java.time.Duration;
import java.util.List;

/** A client in this JVM, without Spring. Its deadline is shorter than many a fault. */
final class PlainClient implements Participant {

    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final Actor actor;
    private final Locks locks;
    private final Crew crew;

    PlainClient(String name, KvSettings settings, long seed) {
        actor = new Actor(name, KvClient.openLazily(settings.withTimeout(TIMEOUT)), TIMEOUT, new Journal());
        locks = Locks.open(actor.kv());
        crew = new Crew(actor, seed);
    }

    @Override
    public void start() {
        crew.start(locks);
        crew.runOwn("publisher", Duration.ofMillis(500), new Publisher(actor, crew.random()));
    }

    @Override
    public Status status() {
        return crew.status();
    }

    @Override
    public void stop() {
        crew.stop();
    }

    @Override
    public List<Event> events() {
        return actor.journal().all(Event.class);
    }

    @Override
    public void close() {
        crew.stop();
        locks.close();
        actor.kv().close();
    }
}
