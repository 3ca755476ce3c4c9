package io.offkv.it.faults.work;

import io.offkv.it.faults.check.Snapshots;
import io.offkv.kv.Entry;
import io.offkv.kv.Keys;
import io.offkv.kv.KvClient;
import io.offkv.kv.Txn;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** Changes the apps' configuration across two layers, and lets other instances of their service come and go. */
public record Publisher(Actor actor, Random random) implements Workload {

    public static final String APPLICATION = "faults";

    private static final String SERIAL = "/config/" + APPLICATION + "/split/serial";
    private static final String SERVICE = "/services/" + APPLICATION;
    private static final String GUEST = "guest-";
    private static final int GUESTS = 4;

    public static void prepare(KvClient kv) {
        kv.commit(split(Txn.begin(), 1));
        kv.put(SERVICE, "");
    }

    public static String serial(KvClient kv) {
        return kv.get(SERIAL).text();
    }

    public static List<String> registered(KvClient kv) {
        return kv.children(SERVICE).stream().map(Keys::name).toList();
    }

    /** The guests that are in the store, and the apps whether they are or not. */
    public static List<String> expectedInstances(KvClient kv, List<String> apps) {
        return Stream.concat(apps.stream(), registered(kv).stream().filter(id -> id.startsWith(GUEST)))
                .sorted()
                .toList();
    }

    @Override
    public boolean step() {
        return random.nextBoolean() ? changeConfig() : changeInstances();
    }

    private boolean changeConfig() {
        AtomicReference<Entry> serial = new AtomicReference<>();
        return call(SERIAL, () -> serial.set(actor.kv().get(SERIAL)))
                // The check keeps a write that arrives late from turning the serial back.
                && call(
                        SERIAL,
                        () -> actor.kv()
                                .commit(split(
                                        Txn.begin().check(SERIAL, serial.get().version()),
                                        Long.parseLong(serial.get().text()) + 1)));
    }

    private boolean changeInstances() {
        String key = SERVICE + "/" + GUEST + random.nextInt(GUESTS);
        return random.nextBoolean()
                ? call(key, () -> actor.kv().put(key, "{\"address\":\"127.0.0.1\",\"port\":1}"))
                : call(key, () -> actor.kv().erase(key));
    }

    private boolean call(String key, Runnable call) {
        return actor.call(key, call).isOk();
    }

    private static Txn split(Txn txn, long serial) {
        return txn.put(SERIAL, Long.toString(serial))
                .put("/config/" + APPLICATION + "/split/left", Long.toString(serial))
                .put("/config/application/split/right", Long.toString(Snapshots.TOTAL - serial));
    }
}
