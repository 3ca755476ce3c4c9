package io.offkv.it.faults.work;

import io.offkv.it.faults.history.Event.LeaseProbe;
import io.offkv.it.faults.history.Op;
import io.offkv.kv.Lease;
import io.offkv.kv.Txn;
import java.util.UUID;

/** Keeps a key under the client's lease and looks for it. That shows a lease ended early even if nobody takes over. */
final class LeasedKey implements Workload {

    private final Actor actor;
    private Lease lease;
    private String key;

    LeasedKey(Actor actor) {
        this.actor = actor;
    }

    @Override
    public boolean step() {
        return key == null ? create() : probe();
    }

    private boolean create() {
        String fresh = "/leased-" + UUID.randomUUID();
        if (actor.call(fresh, () -> lease = actor.kv().lease()).isOk()
                && actor.call(
                                fresh,
                                () -> actor.kv()
                                        .commit(Txn.begin()
                                                .createLeased(fresh, "")
                                                .under(lease)))
                        .isOk()) {
            key = fresh;
        }
        return key != null;
    }

    private boolean probe() {
        Op read = actor.call(key, () -> actor.kv().get(key));
        boolean trusted = lease.isValid();
        if (read.isAnswered()) {
            actor.journal().add(new LeaseProbe(actor.name(), read.isOk(), trusted, read.end()));
        }
        if (!trusted || read.result() == Op.Result.ABSENT) {
            key = null;
        }
        return read.isOk();
    }
}
