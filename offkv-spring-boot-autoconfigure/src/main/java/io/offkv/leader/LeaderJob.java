package io.offkv.leader;

import io.offkv.coordination.Grant;
import java.time.Instant;
import java.util.Optional;

/**
 * The term under which the calling {@link LeaderOnly} job began. That is the one to fence with: by the time a paused job
 * asks its election, the instance may lead again under a newer token. In a reactive pipeline it is also in the Reactor
 * context, under the key {@code Grant.class}.
 */
public final class LeaderJob {

    private LeaderJob() {}

    /** Throws {@link IllegalStateException} on a thread that runs no such job. */
    public static Grant term() {
        return job().term;
    }

    /** The fencing token of {@link #term()}. */
    public static long token() {
        return term().token();
    }

    /** The cron tick that the job runs for, which is long past if it was missed; empty if it is no tick's run. */
    public static Optional<Instant> tick() {
        return Optional.ofNullable(job().tick);
    }

    private static Job job() {
        Job job = Job.current();
        if (job == null) {
            throw new IllegalStateException("This thread is not running a @LeaderOnly job. "
                    + "A call from within the same bean passes no proxy, and so is not one");
        }
        return job;
    }
}
