package io.offkv.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.offkv.kv.spi.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Steps that are applied all or not at all. Each step sees those before it. Immutable: each method returns a longer
 * transaction.
 */
public final class Txn {

    private static final Txn EMPTY = new Txn(null, null, null);

    private final @Nullable Txn earlier;
    private final @Nullable Step step;
    private final @Nullable Lease lease;

    private Txn(@Nullable Txn earlier, @Nullable Step step, @Nullable Lease lease) {
        this.earlier = earlier;
        this.step = step;
        this.lease = lease;
    }

    public static Txn begin() {
        return EMPTY;
    }

    /** Requires the key to have this version; with 0, only to exist. */
    public Txn check(String key, long version) {
        return then(Step.check(key, version));
    }

    /** Requires the parent, and that the key is missing. */
    public Txn create(String key, byte[] value) {
        return then(Step.write(Step.Kind.CREATE, key, value));
    }

    public Txn create(String key, String value) {
        return create(key, value.getBytes(UTF_8));
    }

    /** As {@code create}, under the client's lease. */
    public Txn createLeased(String key, byte[] value) {
        return then(Step.write(Step.Kind.CREATE_LEASED, key, value));
    }

    public Txn createLeased(String key, String value) {
        return createLeased(key, value.getBytes(UTF_8));
    }

    /** Requires the key. */
    public Txn set(String key, byte[] value) {
        return then(Step.write(Step.Kind.UPDATE, key, value));
    }

    public Txn set(String key, String value) {
        return set(key, value.getBytes(UTF_8));
    }

    /** Writes the key; a missing one is created with its missing parents. */
    public Txn put(String key, byte[] value) {
        return then(Step.write(Step.Kind.PUT, key, value));
    }

    public Txn put(String key, String value) {
        return put(key, value.getBytes(UTF_8));
    }

    /** Requires the key, and erases it with its subtree. */
    public Txn erase(String key) {
        return then(Step.erase(key));
    }

    /**
     * Creates the leased keys under exactly this lease, instead of whichever the client holds then. If it has ended,
     * the commit fails with {@link LeaseLostException}.
     */
    public Txn under(Lease lease) {
        return new Txn(this, null, lease);
    }

    private Txn then(Step next) {
        return new Txn(this, next, lease);
    }

    List<Step> steps() {
        List<Step> steps = new ArrayList<>();
        for (Txn txn = this; txn != null; txn = txn.earlier) {
            if (txn.step != null) {
                steps.add(txn.step);
            }
        }
        Collections.reverse(steps);
        return steps;
    }

    @Nullable
    Lease lease() {
        return lease;
    }

    @Override
    public String toString() {
        return steps().toString();
    }
}
