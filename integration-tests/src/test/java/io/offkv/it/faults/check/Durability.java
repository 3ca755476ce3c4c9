package io.offkv.it.faults.check;

import io.offkv.it.faults.history.Journal;
import io.offkv.it.faults.history.Op;
import io.offkv.kv.Entry;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Of writes that each create a key of their own, the acknowledged ones are there in the end and the failed are not. */
public final class Durability {

    private Durability() {}

    public static List<String> violations(Journal journal, Map<String, Entry> inTheEnd) {
        return journal.all(Op.class).stream()
                .filter(op -> op.kind() == Op.Kind.APPEND)
                .flatMap(op -> fault(op, inTheEnd.get(op.key())).map(fault -> fault + ": " + op).stream())
                .toList();
    }

    private static Optional<String> fault(Op op, Entry found) {
        return Optional.ofNullable(
                switch (op.result()) {
                    case OK ->
                        found == null || found.version() != op.version() ? "An acknowledged write is lost" : null;
                    case NOT_DONE -> found != null ? "A write that \"did not happen\" did" : null;
                    case REFUSED, ABSENT -> "A new key was refused, as if its write had been sent twice";
                    case UNKNOWN -> null;
                });
    }
}
