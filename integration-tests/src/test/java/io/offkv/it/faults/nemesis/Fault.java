package io.offkv.it.faults.nemesis;

import java.util.Locale;

/** What can go wrong. */
public enum Fault {
    KILL_FOLLOWER,
    KILL_LEADER,
    KILL_ALL,
    LOSE_QUORUM,
    PAUSE_SERVER,
    COMPACT,
    PAUSE_CLIENT,
    CUT_LINK,
    BLACK_HOLE,
    DROP_REPLIES;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
