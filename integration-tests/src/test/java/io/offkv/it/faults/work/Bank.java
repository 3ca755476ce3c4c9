package io.offkv.it.faults.work;

import io.offkv.it.faults.check.Snapshots;
import io.offkv.it.faults.history.Event.Sight;
import io.offkv.it.faults.history.Op.Kind;
import io.offkv.it.faults.work.Actor.Answer;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import io.offkv.kv.Snapshot;
import io.offkv.kv.Txn;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Moves money between accounts in two subtrees. A transfer opens an account that is missing and closes an empty one. */
public final class Bank implements Workload {

    static final String ROOT = "/bank";
    static final List<String> BRANCHES = List.of(ROOT + "/east", ROOT + "/west");

    private static final int ACCOUNTS_PER_BRANCH = 4;

    private final Actor actor;
    private final Random random;

    public Bank(Actor actor, Random random) {
        this.actor = actor;
        this.random = random;
    }

    public static void prepare(KvClient kv) {
        BRANCHES.forEach(branch -> kv.put(branch, ""));
        kv.create(BRANCHES.get(0) + "/0", Long.toString(Snapshots.TOTAL));
    }

    /** What every watcher must come to see. */
    public static String truth(KvClient kv) {
        return accounts(kv.tree(ROOT).entries()).toString();
    }

    static List<Entry> accounts(Map<String, Entry> entries) {
        return entries.values().stream().filter(entry -> entry.size() > 0).toList();
    }

    static Sight sight(String observer, Sight.Source source, Snapshot snapshot, long asked) {
        List<Entry> accounts = accounts(snapshot.entries());
        return new Sight(
                observer,
                source,
                accounts.stream().mapToLong(Bank::balance).sum(),
                accounts.stream()
                        .collect(Collectors.toUnmodifiableMap(
                                entry -> entry.key().intern(), Entry::version)),
                asked);
    }

    @Override
    public boolean step() {
        AtomicReference<Snapshot> read = new AtomicReference<>();
        long asked = actor.call(Kind.TREE, ROOT, () -> {
                    read.set(actor.kv().tree(ROOT));
                    return Answer.OK;
                })
                .start();
        if (read.get() == null) {
            return false;
        }
        actor.journal().add(sight(actor.name(), Sight.Source.TREE, read.get(), asked));
        Txn transfer = transfer(read.get());
        return actor.call(
                        Kind.TRANSFER,
                        ROOT,
                        () -> Answer.written(actor.kv().commit(transfer).get(0)))
                .isOk();
    }

    private Txn transfer(Snapshot bank) {
        List<Entry> accounts = accounts(bank.entries());
        Entry from = accounts.get(random.nextInt(accounts.size()));
        String to = Stream.generate(this::anyAccount)
                .filter(key -> !key.equals(from.key()))
                .findFirst()
                .orElseThrow();
        long amount = random.nextInt(4) == 0 ? balance(from) : 1 + random.nextLong(balance(from));
        Txn checked = Txn.begin().check(from.key(), from.version());
        Txn debited = amount == balance(from)
                ? checked.erase(from.key())
                : checked.set(from.key(), Long.toString(balance(from) - amount));
        return bank.find(to)
                .map(open -> debited.check(to, open.version()).set(to, Long.toString(balance(open) + amount)))
                .orElseGet(() -> debited.create(to, Long.toString(amount)));
    }

    private String anyAccount() {
        return BRANCHES.get(random.nextInt(BRANCHES.size())) + "/" + random.nextInt(ACCOUNTS_PER_BRANCH);
    }

    private static long balance(Entry account) {
        return Long.parseLong(account.text());
    }
}
