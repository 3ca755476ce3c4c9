package io.offkv.store.memory;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.offkv.kv.CompactedException;
import io.offkv.kv.Entry;
import io.offkv.kv.FutureRevisionException;
import io.offkv.kv.LeaseLostException;
import io.offkv.kv.Snapshot;
import io.offkv.kv.TxnFailedException.Reason;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Feed;
import io.offkv.kv.spi.Outcome;
import io.offkv.kv.spi.Prefix;
import io.offkv.kv.spi.Step;
import io.offkv.kv.spi.StoreLease;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The data behind one name, by full path. */
final class MemoryServer {

    record Revision(Snapshot state, List<Entry> written, List<String> erased) {}

    private static final int KEPT_REVISIONS = 4096;

    private final NavigableMap<Long, Revision> revisions = new TreeMap<>();
    private final Set<Consumer<Revision>> followers = ConcurrentHashMap.newKeySet();
    private final Map<String, MemoryLease> owners = new HashMap<>();
    private volatile Snapshot state = Snapshot.of(1, List.of());

    MemoryServer() {
        revisions.put(state.revision(), new Revision(state, List.of(), List.of()));
    }

    Snapshot state() {
        return state;
    }

    synchronized Snapshot stateAt(long revision) {
        Revision kept = revisions.get(revision);
        if (kept == null) {
            throw revision > state.revision()
                    ? new FutureRevisionException(revision)
                    : new CompactedException(revision);
        }
        return kept.state();
    }

    synchronized Outcome commit(List<Step> steps, Prefix prefix, @Nullable MemoryLease lease) {
        if (lease != null && lease.revoked) {
            throw new LeaseLostException();
        }
        Draft draft = new Draft(state);
        for (int i = 0; i < steps.size(); i++) {
            Reason refusal =
                    draft.apply(steps.get(i), prefix.pathOf(steps.get(i).key()));
            if (refusal != null) {
                return new Outcome.Refused(i, refusal);
            }
        }
        for (Step step : steps) {
            if (step.kind() == Step.Kind.CREATE_LEASED) {
                owners.put(prefix.pathOf(step.key()), requireNonNull(lease));
            }
        }
        publish(draft);
        return new Outcome.Applied(draft.state().revision());
    }

    synchronized boolean eraseIfEmpty(String path) {
        if (state.find(path).isEmpty() || !state.below(path).isEmpty()) {
            return false;
        }
        Draft draft = new Draft(state);
        draft.erase(path);
        publish(draft);
        return true;
    }

    /** Tells the follower of every revision after {@code revision}, those already made included. */
    synchronized Feed follow(long revision, Consumer<Revision> follower) {
        stateAt(revision);
        revisions.tailMap(revision, false).values().forEach(follower);
        followers.add(follower);
        return () -> followers.remove(follower);
    }

    private void publish(Draft draft) {
        if (draft.written.isEmpty() && draft.erased.isEmpty()) {
            return;
        }
        state = draft.state();
        draft.erased.forEach(owners::remove);
        Revision revision = new Revision(state, draft.written, draft.erased);
        revisions.put(state.revision(), revision);
        revisions.remove(state.revision() - KEPT_REVISIONS);
        followers.forEach(follower -> follower.accept(revision));
    }

    /** Needs no clock: its holder is in this JVM, and revokes it on finding its own deadline passed. */
    final class MemoryLease implements StoreLease {

        private final Duration ttl;
        private volatile boolean revoked;

        MemoryLease(Duration ttl) {
            this.ttl = ttl;
        }

        @Override
        public Duration ttl() {
            return ttl;
        }

        @Override
        public CompletableFuture<Boolean> renew(Call call) {
            return completedFuture(!revoked);
        }

        @Override
        public CompletableFuture<?> revoke(Call call) {
            synchronized (MemoryServer.this) {
                revoked = true;
                Draft draft = new Draft(state);
                owners.forEach((path, owner) -> {
                    if (equals(owner)) {
                        draft.erase(path);
                    }
                });
                publish(draft);
            }
            return completedFuture(this);
        }
    }
}
