package io.offkv.it.faults;

import io.offkv.it.faults.history.Event;
import io.offkv.it.faults.history.Status;
import java.util.List;

/** A {@link RoundApp} as its round sees it. */
record AppClient(RemoteApp app) implements Participant {

    boolean leads() {
        return app.ask("leads", Boolean.class);
    }

    @Override
    public void start() {
        app.ask("start", Status.class);
    }

    @Override
    public Status status() {
        return app.ask("status", Status.class);
    }

    @Override
    public void stop() {
        app.ask("stop", Status.class);
    }

    @Override
    public List<Event> events() {
        return List.of(app.ask("events", Event[].class));
    }

    @Override
    public void close() {
        app.close();
    }
}
