package io.offkv.it.faults.work;

import io.offkv.it.faults.history.Op.Kind;
import io.offkv.it.faults.work.Actor.Answer;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import java.util.Map;

/** Creates keys that are never touched again, so that the fate of each write can be read at the end. */
public final class Ledger implements Workload {

    private static final String ROOT = "/ledger";

    private final Actor actor;
    private long count;

    public Ledger(Actor actor) {
        this.actor = actor;
    }

    public static void prepare(KvClient kv) {
        kv.put(ROOT, "");
    }

    public static Map<String, Entry> contents(KvClient kv) {
        return kv.tree(ROOT).entries();
    }

    @Override
    public boolean step() {
        String key = ROOT + "/" + actor.name() + "-" + count++;
        return actor.call(Kind.APPEND, key, () -> Answer.written(actor.kv().create(key, "")))
                .isOk();
    }
}
