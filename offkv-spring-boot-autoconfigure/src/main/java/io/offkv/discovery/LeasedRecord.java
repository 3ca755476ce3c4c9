package io.offkv.discovery;

import io.offkv.kv.Entry;
import io.offkv.kv.Keys;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvException;
import io.offkv.kv.Lease;
import io.offkv.kv.OutcomeUnknownException;
import io.offkv.kv.Txn;
import io.offkv.kv.TxnFailedException;
import io.offkv.kv.Watch;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One instance's key. Each call looks at the store and takes the steps that are missing, so it can follow any failure.
 * One thread calls it; {@link #fault} is for any.
 */
final class LeasedRecord implements AutoCloseable {

    /** One creation of the key by this process. */
    private record Claim(Lease lease, long createdVersion, AtomicBoolean erased) {

        boolean covers(@Nullable Entry entry) {
            return entry != null && entry.createdVersion() == createdVersion;
        }
    }

    private final KvClient client;
    private final String key;
    private final Runnable onDisturbed;

    /** The values of creations whose outcome is unknown. The store may apply one at any later time. */
    private final Set<String> inDoubt = new HashSet<>();

    private volatile @Nullable Claim claim;
    private Runnable stopObserving = () -> {};

    LeasedRecord(KvClient client, String key, Runnable onDisturbed) {
        this.client = client;
        this.key = key;
        this.onDisturbed = onDisturbed;
    }

    /** Why the key cannot be relied on, or null if it can. */
    @Nullable
    String fault() {
        Claim held = claim;
        if (held == null) {
            return "the key is not written yet";
        }
        if (!held.lease.isValid()) {
            return "the lease has ended";
        }
        return held.erased.get() ? "the key was erased" : null;
    }

    void publish(String value) {
        Lease lease = client.lease();
        Entry found = client.find(key).orElse(null);
        Claim held = claim;
        if (found == null) {
            create(lease, value);
        } else if (held != null && held.covers(found) && held.lease.equals(lease)) {
            // A restored store can bring back a key that was seen to go.
            held.erased.set(false);
            if (!found.text().equals(value)) {
                client.commit(Txn.begin().check(key, found.version()).set(key, value));
            }
        } else if (held == null || isOurs(found) || !found.isLeased()) {
            // Only a newcomer displaces another process, such as its crashed predecessor. So two never take turns.
            erase(found);
            create(lease, value);
        } else {
            throw new KvException("another process has registered under the same id");
        }
    }

    /** Returns false if the key may yet appear, in which case it is still watched. */
    boolean withdraw() {
        if (claim != null || !inDoubt.isEmpty()) {
            client.find(key).filter(this::isOurs).ifPresent(this::erase);
            claim = null;
        }
        return inDoubt.isEmpty();
    }

    private boolean isOurs(Entry entry) {
        Claim held = claim;
        return (held != null && held.covers(entry)) || inDoubt.contains(entry.text());
    }

    private void erase(Entry entry) {
        client.commit(Txn.begin().check(key, entry.version()).erase(key));
    }

    private void create(Lease lease, String value) {
        Txn creation = Txn.begin().createLeased(key, value).under(lease);
        try {
            Claim made = new Claim(lease, commitWithParent(creation), new AtomicBoolean());
            claim = made;
            observe(lease, made);
        } catch (OutcomeUnknownException e) {
            inDoubt.add(value);
            observe(lease, null);
            throw e;
        }
    }

    private long commitWithParent(Txn creation) {
        try {
            return client.commit(creation).get(0);
        } catch (TxnFailedException e) {
            if (e.reason() != TxnFailedException.Reason.NO_PARENT) {
                throw e;
            }
            client.put(Keys.parent(key), "");
            return client.commit(creation).get(0);
        }
    }

    /** A new watch for each creation: an older one could skip both it and an erasure right after, and say nothing. */
    private void observe(Lease lease, @Nullable Claim made) {
        close();
        Watch watch = client.watch(key, event -> {
            Entry entry = event.snapshot().find(key).orElse(null);
            if (made != null && !made.covers(entry)) {
                made.erased.set(true);
            }
            if (made == null || entry == null || entry.version() != made.createdVersion) {
                onDisturbed.run();
            }
        });
        Future<?> leaseEnd = lease.onEnd(onDisturbed);
        stopObserving = () -> {
            watch.close();
            leaseEnd.cancel(false);
        };
    }

    @Override
    public void close() {
        stopObserving.run();
    }
}
