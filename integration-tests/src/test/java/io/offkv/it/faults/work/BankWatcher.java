package io.offkv.it.faults.work;

import io.offkv.it.faults.history.Event.Sight;
import io.offkv.it.faults.history.Event.Surprise;
import io.offkv.kv.Change;
import io.offkv.kv.Entry;
import io.offkv.kv.Watch;
import io.offkv.kv.WatchEvent;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Records each snapshot of a watch on the bank, and builds its own copy from the reported changes alone. */
public final class BankWatcher implements AutoCloseable {

    private final Actor actor;
    private final String name;
    private final long asked = System.nanoTime();
    private final Map<String, Entry> copy = new TreeMap<>();
    private final Watch watch;

    private BankWatcher(Actor actor, String name, List<String> keys) {
        this.actor = actor;
        this.name = actor.name() + " " + name;
        this.watch = actor.kv().watch(keys, this::record);
    }

    public static BankWatcher ofWholeBank(Actor actor) {
        return new BankWatcher(actor, "bank", List.of(Bank.ROOT));
    }

    public static BankWatcher ofBothBranches(Actor actor) {
        return new BankWatcher(actor, "branches", Bank.BRANCHES);
    }

    /** Opens a watch and closes it soon, so that first snapshots are taken under faults too. */
    public static Workload comingAndGoing(Actor actor) {
        AtomicInteger count = new AtomicInteger();
        return () -> {
            try (BankWatcher watcher = new BankWatcher(actor, "visit " + count.incrementAndGet(), Bank.BRANCHES)) {
                return watcher.watch
                        .started()
                        .handle((first, error) -> error == null)
                        .join();
            }
        };
    }

    public synchronized String view() {
        return Bank.accounts(copy).toString();
    }

    private synchronized void record(WatchEvent event) {
        actor.journal().add(Bank.sight(name, Sight.Source.WATCH, event.snapshot(), asked));
        for (Change change : event.changes()) {
            copy.compute(change.key(), (key, old) -> change.after());
        }
        if (!copy.equals(event.snapshot().entries())) {
            actor.journal().add(new Surprise(name, "The changes " + event.changes() + " do not lead to the snapshot"));
        }
    }

    @Override
    public void close() {
        watch.close();
    }
}
