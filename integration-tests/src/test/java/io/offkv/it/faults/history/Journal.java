package io.offkv.it.faults.history;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Events in the order in which they were added. Thread-safe. */
public final class Journal {

    private final Queue<Event> events = new ConcurrentLinkedQueue<>();

    public static Journal of(Event... events) {
        Journal journal = new Journal();
        journal.addAll(List.of(events));
        return journal;
    }

    public void add(Event event) {
        events.add(event);
    }

    public void addAll(List<? extends Event> more) {
        events.addAll(more);
    }

    public <T extends Event> List<T> all(Class<T> type) {
        return events.stream().filter(type::isInstance).map(type::cast).toList();
    }
}
