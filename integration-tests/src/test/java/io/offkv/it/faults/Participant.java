package io.offkv.it.faults;

import io.offkv.it.faults.history.Event;
import io.offkv.it.faults.history.Status;
import java.util.List;

/** A client in a round. */
interface Participant extends AutoCloseable {

    void start();

    Status status();

    /** Ends its work; its watchers go on. */
    void stop();

    List<Event> events();

    @Override
    void close();
}
