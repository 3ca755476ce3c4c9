package io.offkv.it.faults.work;

import io.offkv.it.faults.history.Op;
import io.offkv.it.faults.history.Op.Kind;
import io.offkv.it.faults.history.Op.Result;
import io.offkv.it.faults.work.Actor.Answer;
import io.offkv.kv.Entry;
import io.offkv.kv.KvClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;

/** Reads, writes, swaps and erases a few keys that all clients fight over, blocking and asynchronously. */
public final class Registers implements Workload {

    private static final List<String> KEYS =
            IntStream.range(0, 8).mapToObj(i -> "/register-" + i).toList();

    private final Actor actor;
    private final KvClient kv;
    private final Random random;
    private final Map<String, Long> lastSeen = new HashMap<>();

    public Registers(Actor actor, Random random) {
        this.actor = actor;
        this.kv = actor.kv();
        this.random = random;
    }

    @Override
    public boolean step() {
        String key = KEYS.get(random.nextInt(KEYS.size()));
        Op op = next(key, lastSeen.getOrDefault(key, 0L));
        if (op.isOk() || op.result() == Result.ABSENT) {
            lastSeen.put(key, op.version());
        }
        return op.isAnswered();
    }

    private Op next(String key, long version) {
        long value = random.nextLong();
        String text = Long.toString(value);
        boolean async = random.nextBoolean();
        int choice = random.nextInt(100);
        if (choice < 70) {
            return actor.call(
                    Kind.READ, key, () -> read(async ? kv.async().find(key).join() : kv.find(key)));
        }
        if (choice < 82) {
            return actor.call(
                    Kind.SET,
                    key,
                    0,
                    value,
                    () -> Answer.written(async ? kv.async().set(key, text).join() : kv.set(key, text)));
        }
        if (choice < 96) {
            return actor.call(
                    Kind.CAS,
                    key,
                    version,
                    value,
                    () -> swap(async ? kv.async().cas(key, text, version).join() : kv.cas(key, text, version)));
        }
        long expected = choice < 98 ? version : 0;
        return actor.call(Kind.ERASE, key, expected, 0, () -> kv.erase(key, expected) ? Answer.OK : Answer.REFUSED);
    }

    private static Answer read(Optional<Entry> found) {
        return found.map(entry -> new Answer(Result.OK, Long.parseLong(entry.text()), entry.version()))
                .orElse(new Answer(Result.ABSENT, 0, 0));
    }

    private static Answer swap(OptionalLong version) {
        return version.isPresent() ? Answer.written(version.getAsLong()) : Answer.REFUSED;
    }
}
