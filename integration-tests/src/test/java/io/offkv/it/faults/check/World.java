package io.offkv.it.faults.check;

import io.offkv.it.faults.history.Op;
import io.offkv.it.faults.history.Op.Kind;

/**
 * One way in which a key's history may have gone so far.
 *
 * @param version {@link #MISSING}, {@link #UNSEEN} or the key's version
 * @param highest the highest version that it ever had
 * @param placed a bit for each open call that has taken effect
 */
record World(long value, long version, long highest, long placed, Spent spent) {

    /** How many unknown writes of each unconditional kind this world counts on. */
    record Spent(int sets, int creates, int erases) {}

    static final long MISSING = 0;

    /** The key holds the value of an unknown write, which nobody read. */
    static final long UNSEEN = -1;

    static final World EMPTY = new World(0, MISSING, 0, 0, new Spent(0, 0, 0));

    static boolean makesVersion(Op op) {
        return op.isOk() && (op.kind() == Kind.SET || op.kind() == Kind.CAS);
    }

    boolean allows(Op op) {
        return switch (op.result()) {
            case ABSENT -> version == MISSING && op.kind() != Kind.SET;
            case REFUSED -> version != MISSING && version != op.expected();
            default ->
                switch (op.kind()) {
                    case READ -> version > 0 && version == op.version() && value == op.value();
                    case ERASE -> op.expected() == 0 ? version != MISSING : version == op.expected();
                    default -> op.version() > highest && (op.kind() == Kind.SET || version == op.expected());
                };
        };
    }

    World after(Op op, long bit) {
        if (makesVersion(op)) {
            return new World(op.value(), op.version(), op.version(), placed | bit, spent);
        }
        return op.isOk() && op.kind() == Kind.ERASE
                ? new World(0, MISSING, highest, placed | bit, spent)
                : new World(value, version, highest, placed | bit, spent);
    }

    World afterUnknown(long newVersion, int sets, int creates, int erases) {
        Spent more = new Spent(spent.sets + sets, spent.creates + creates, spent.erases + erases);
        return new World(0, newVersion, highest, placed, more);
    }

    boolean has(long bit) {
        return (placed & bit) != 0;
    }

    World forgetting(long bit) {
        return new World(value, version, highest, placed & ~bit, spent);
    }

    /** Whether this explains every future that the other does. */
    boolean outdoes(World other) {
        return value == other.value
                && version == other.version
                && highest == other.highest
                && placed == other.placed
                && spent.sets <= other.spent.sets
                && spent.creates <= other.spent.creates
                && spent.erases <= other.spent.erases;
    }
}
