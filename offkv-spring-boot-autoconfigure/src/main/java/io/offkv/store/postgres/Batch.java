package io.offkv.store.postgres;

import io.offkv.kv.LeaseLostException;
import io.offkv.kv.TxnFailedException;
import io.offkv.kv.spi.Outcome;
import io.offkv.kv.spi.Prefix;
import io.offkv.kv.spi.Step;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The writes of one call to {@code offkv.apply}. */
final class Batch {

    /** Each may be a subtransaction, and more than 64 of those slow every session of the server. */
    private static final int MAX_WRITES = 60;

    private static final int MAX_STEPS = 512;
    private static final int MAX_BYTES = 1 << 20;

    private static final String APPLY =
            "select * from offkv.apply(?, ?, ?, ?::uuid[], ?::text[], ?::text[], ?::bytea[], ?)";

    record Answer(long revision, int step, @Nullable String refusal) {}

    private final List<Write> writes = new ArrayList<>();
    private int steps;
    private int bytes;

    void add(Write write) {
        writes.add(write);
        steps += write.steps().size();
        for (Step step : write.steps()) {
            bytes += step.value().length;
        }
    }

    boolean isEmpty() {
        return writes.isEmpty();
    }

    boolean isFull() {
        return writes.size() >= MAX_WRITES || steps >= MAX_STEPS || bytes >= MAX_BYTES;
    }

    /** Until the last deadline. */
    long remainingNanos() {
        long nanos = 0;
        for (Write write : writes) {
            nanos = Math.max(nanos, write.call().remainingNanos());
        }
        return nanos;
    }

    List<Answer> apply(Session session, Prefix prefix, Duration lockWait) throws SQLException {
        int[] sizes = new int[writes.size()];
        @Nullable String[] leases = new String[writes.size()];
        String[] kinds = new String[steps];
        String[] paths = new String[steps];
        byte[][] values = new byte[steps][];
        long[] versions = new long[steps];
        int at = 0;
        for (int i = 0; i < writes.size(); i++) {
            Write write = writes.get(i);
            sizes[i] = write.steps().size();
            leases[i] = write.lease();
            for (Step step : write.steps()) {
                kinds[at] = write.ifEmpty() ? "ERASE_IF_EMPTY" : step.kind().name();
                paths[at] = prefix.pathOf(step.key());
                values[at] = step.value();
                versions[at++] = step.version();
            }
        }
        Session.Reader<List<Answer>> reader = rows -> {
            List<Answer> answers = new ArrayList<>();
            while (rows.next()) {
                answers.add(new Answer(rows.getLong(1), rows.getInt(2), rows.getString(3)));
            }
            return answers;
        };
        return session.query(
                APPLY, reader, (int) lockWait.toMillis(), prefix.path(), sizes, leases, kinds, paths, values, versions);
    }

    void complete(List<Answer> answers) {
        for (int i = 0; i < writes.size(); i++) {
            Answer answer = answers.get(i);
            Write write = writes.get(i);
            if (answer.refusal == null) {
                write.outcome().complete(new Outcome.Applied(answer.revision));
            } else if (answer.refusal.equals("LEASE_LOST")) {
                write.fail(new LeaseLostException());
            } else {
                write.outcome()
                        .complete(new Outcome.Refused(answer.step, TxnFailedException.Reason.valueOf(answer.refusal)));
            }
        }
    }

    void fail(RuntimeException error) {
        writes.forEach(write -> write.fail(error));
    }
}
