package io.offkv.leader;

import io.offkv.coordination.Grant;
import io.offkv.coordination.Leader;
import io.offkv.kv.KvException;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * This instance's part in one election among the instances of its application. The bean is the default election, and
 * {@link Elections} has the named ones.
 */
public interface LeaderElection {

    /** The name of the election that needs none. */
    String DEFAULT = "default";

    String name();

    /** This instance's term, while it leads and has not begun to step down. No I/O and no lock. */
    Optional<Grant> term();

    /** A check of the local monotonic clock, with no I/O and no lock, so it is false at once after a long pause. */
    default boolean isLeader() {
        return term().isPresent();
    }

    /** The fencing token of this instance's term. */
    default OptionalLong token() {
        return term().map(term -> OptionalLong.of(term.token())).orElse(OptionalLong.empty());
    }

    /** Who leads. Unless this instance does, it asks the store, and throws {@link KvException} if that fails. */
    Optional<Leader> leader();

    /**
     * If this instance leads: lets running jobs finish, hands over and goes to the back of the queue. Returns when that
     * is done, or at once if it is called from a job or from a listener of this election's events.
     */
    void resign();

    /** What {@link LeaderOnly} does for a method, for a task that is scheduled in code. */
    default Runnable leaderOnly(Runnable task) {
        return JobGate.of(this).wrap(task);
    }
}
