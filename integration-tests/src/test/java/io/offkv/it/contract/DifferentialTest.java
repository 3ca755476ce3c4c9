package io.offkv.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.Entry;
import io.offkv.kv.EntryExistsException;
import io.offkv.kv.InvalidTxnException;
import io.offkv.kv.KvClient;
import io.offkv.kv.LeasedParentException;
import io.offkv.kv.NoEntryException;
import io.offkv.kv.Txn;
import io.offkv.kv.TxnFailedException;
import io.offkv.kv.Watch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Sends the same random calls to {@code mem://} and to a real store, and compares results and errors. */
class DifferentialTest {

    enum Verb {
        CREATE,
        CREATE_LEASED,
        SET,
        PUT,
        CAS,
        CHECK,
        ERASE,
        ERASE_VERSION,
        ERASE_IF_EMPTY,
        GET,
        CHILDREN,
        TREE
    }

    /** Versions differ between stores, so a call names one by its meaning. */
    enum Version {
        ZERO,
        PRESENT,
        STALE
    }

    record Action(Verb verb, String key, String value, Version version) {}

    private static final int SCRIPTS = 25;

    private static final List<String> KEYS =
            List.of("/a", "/a", "/b", "/a/x", "/a/y", "/a x", "/b/x", "/a/x/1", "/a/x/1/2");

    /** Forty calls, of which half are transactions. */
    private static List<List<Action>> script(Random random) {
        Supplier<Action> actions = () -> new Action(
                pick(random, List.of(Verb.values())),
                pick(random, KEYS),
                pick(random, List.of("", "v", "w")),
                pick(random, List.of(Version.values())));
        return Stream.generate(() -> Stream.generate(actions)
                        .limit(random.nextBoolean() ? 1 : random.nextInt(2, 5))
                        .toList())
                .limit(40)
                .toList();
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#real")
    void answersAsTheModelDoes(TestStore store) {
        compare(store.freshUrl(), store.name().hashCode());
    }

    @Test
    void soDoesEtcdInLiboffkvLayout() {
        compare(TestStore.ETCD.freshUrl() + "?layout=liboffkv", 0);
    }

    private static void compare(String url, long seed) {
        Random random = new Random(seed);
        try (KvClient model = KvClient.open(TestStore.MEMORY.freshUrl());
                KvClient real = KvClient.open(url)) {
            for (int i = 0; i < SCRIPTS; i++) {
                String top = "/script" + i;
                compare(new Side(model, top), new Side(real, top), top, script(random));
            }
        }
    }

    private static void compare(Side model, Side real, String top, List<List<Action>> script) {
        Recorder watcher = new Recorder();
        try (Watch ignored = real.kv.watch(top, watcher)) {
            for (List<Action> call : script) {
                Map<String, String> before = Recorder.texts(model.kv.tree(top));
                assertThat(real.perform(call)).as("%s on %s", call, before).isEqualTo(model.perform(call));
            }
            assertThat(real.tree(top)).isEqualTo(model.tree(top));
            watcher.awaitState(Recorder.texts(model.kv.tree(top)));
        }
    }

    /** Turns each result into one that is free of the store's own numbers. */
    private static final class Side {

        final KvClient kv;
        private final String top;
        private final long stale;

        /** Every version returned so far, in order. A version is compared by its place here. */
        private final List<Long> versions = new ArrayList<>();

        Side(KvClient kv, String top) {
            this.kv = kv;
            this.top = top;
            this.stale = kv.create(top, "");
            versions.add(stale);
        }

        Object perform(List<Action> call) {
            try {
                return call.size() == 1 ? single(call.get(0)) : commit(call);
            } catch (TxnFailedException e) {
                return e.failedIndex() + " " + e.reason();
            } catch (EntryExistsException | NoEntryException | LeasedParentException | InvalidTxnException e) {
                return e.toString();
            }
        }

        private Object single(Action action) {
            String key = top + action.key;
            return switch (action.verb) {
                case CREATE -> written(kv.create(key, action.value));
                case CREATE_LEASED -> written(kv.createLeased(key, action.value));
                case SET -> written(kv.set(key, action.value));
                case PUT -> written(kv.put(key, action.value));
                case CAS ->
                    kv.cas(key, action.value, version(action)).stream()
                            .mapToObj(this::written)
                            .toList();
                case CHECK -> kv.exists(key);
                case ERASE -> kv.erase(key, 0);
                case ERASE_VERSION -> kv.erase(key, version(action));
                case ERASE_IF_EMPTY -> kv.eraseIfEmpty(key);
                case GET -> describe(kv.get(key));
                case CHILDREN -> kv.children(key);
                case TREE -> tree(key);
            };
        }

        private Object commit(List<Action> actions) {
            Txn txn = Txn.begin();
            for (Action action : actions) {
                String key = top + action.key;
                txn = switch (action.verb) {
                    case CREATE, CAS -> txn.create(key, action.value);
                    case CREATE_LEASED -> txn.createLeased(key, action.value);
                    case SET -> txn.set(key, action.value);
                    case PUT, CHILDREN, TREE, ERASE_IF_EMPTY -> txn.put(key, action.value);
                    case ERASE, ERASE_VERSION -> txn.erase(key);
                    case CHECK, GET -> txn.check(key, version(action));
                };
            }
            List<Long> written = kv.commit(txn);
            return List.of(
                    written.size(),
                    written.stream().distinct().map(this::written).toList());
        }

        List<String> tree(String key) {
            return kv.tree(key).entries().values().stream().map(this::describe).toList();
        }

        private long version(Action action) {
            return switch (action.version) {
                case ZERO -> 0;
                case PRESENT -> kv.find(top + action.key).map(Entry::version).orElse(stale);
                case STALE -> stale;
            };
        }

        private int written(long version) {
            assertThat(version).isGreaterThan(versions.get(versions.size() - 1));
            versions.add(version);
            return versions.size();
        }

        private String describe(Entry entry) {
            return "%s=%s written %d created %d leased %b"
                    .formatted(
                            entry.key(),
                            entry.text(),
                            versions.indexOf(entry.version()),
                            versions.indexOf(entry.createdVersion()),
                            entry.isLeased());
        }
    }
}
