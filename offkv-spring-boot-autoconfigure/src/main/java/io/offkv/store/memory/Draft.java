package io.offkv.store.memory;

import io.offkv.kv.Entry;
import io.offkv.kv.Keys;
import io.offkv.kv.Snapshot;
import io.offkv.kv.TxnFailedException.Reason;
import io.offkv.kv.spi.Step;
import io.offkv.kv.spi.Step.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The next revision, built step by step. It is thrown away if a step is refused. */
final class Draft {

    final List<Entry> written = new ArrayList<>();
    final List<String> erased = new ArrayList<>();
    private final long revision;
    private Snapshot state;

    Draft(Snapshot base) {
        this.state = base;
        this.revision = base.revision() + 1;
    }

    Snapshot state() {
        return state;
    }

    /** Returns why the step is refused, or null. */
    @Nullable
    Reason apply(Step step, String path) {
        Entry entry = state.entries().get(path);
        if (entry == null) {
            return switch (step.kind()) {
                case CHECK, UPDATE, ERASE -> Reason.NO_ENTRY;
                case CREATE, CREATE_LEASED, SET, PUT -> {
                    // The parent of a top-level key is the prefix, which is made on demand.
                    boolean withParents =
                            step.kind() == Kind.PUT || Keys.parent(step.key()).equals(Keys.ROOT);
                    yield create(path, step.value(), step.kind() == Kind.CREATE_LEASED, withParents);
                }
            };
        }
        return switch (step.kind()) {
            case CREATE, CREATE_LEASED -> Reason.ENTRY_EXISTS;
            case CHECK ->
                step.version() == 0 || (step.version() == entry.version() && entry.version() != revision)
                        ? null
                        : Reason.VERSION_MISMATCH;
            case UPDATE, SET, PUT -> {
                written.remove(entry);
                write(new Entry(path, step.value(), revision, entry.createdVersion(), entry.isLeased()));
                yield null;
            }
            case ERASE -> {
                erase(path);
                yield null;
            }
        };
    }

    void erase(String path) {
        List<String> paths = new ArrayList<>(state.below(path).keySet());
        paths.add(path);
        erased.addAll(paths);
        state = state.with(revision, List.of(), paths);
    }

    private @Nullable Reason create(String path, byte[] value, boolean leased, boolean withParents) {
        String parentPath = Keys.parent(path);
        Entry parent = state.entries().get(parentPath);
        Reason refusal = null;
        if (parent == null && !parentPath.equals(Keys.ROOT)) {
            refusal = withParents ? create(parentPath, new byte[0], false, true) : Reason.NO_PARENT;
        } else if (parent != null && parent.isLeased()) {
            refusal = Reason.LEASED_PARENT;
        }
        write(new Entry(path, value, revision, revision, leased));
        return refusal;
    }

    private void write(Entry entry) {
        written.add(entry);
        state = state.with(revision, List.of(entry), List.of());
    }
}
