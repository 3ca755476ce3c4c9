package io.offkv.it.faults.history;

/**
 * One call and how it ended.
 *
 * @param expected the version that a cas or erase asked for, or 0
 * @param value written or read; no two writes share one
 * @param version that the write made or the read saw, or 0
 */
public record Op(
        String client,
        Kind kind,
        String key,
        long expected,
        long value,
        long version,
        Result result,
        long start,
        long end,
        long deadline)
        implements Event {

    public enum Kind {
        READ,
        SET,
        CAS,
        ERASE,
        APPEND,
        TREE,
        TRANSFER,
        LOCK,
        OTHER;

        public boolean isOnRegister() {
            return this == READ || this == SET || this == CAS || this == ERASE;
        }
    }

    public enum Result {
        OK,
        /** The key was missing. */
        ABSENT,
        /** The key was there, but not as expected. */
        REFUSED,
        /** The client said that it did not happen. */
        NOT_DONE,
        UNKNOWN
    }

    public boolean isOk() {
        return result == Result.OK;
    }

    public boolean isAnswered() {
        return result != Result.NOT_DONE && result != Result.UNKNOWN;
    }

    /** This write, as a read has shown that it went. */
    public Op confirmedBy(Op read) {
        return new Op(
                client,
                kind,
                key,
                expected,
                value,
                read.version,
                Result.OK,
                start,
                Math.max(start, read.end),
                deadline);
    }
}
