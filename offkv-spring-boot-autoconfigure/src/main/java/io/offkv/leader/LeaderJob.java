package io.offkv.leader;

import io.offkv.coordination.Grant;

/**
 * The term under which the calling {@link LeaderOnly} job began. That is the one to fence with: by the time a paused job
 * asks its election, the instance may lead again under a newer token. In a reactive pipeline it is also in the Reactor
 * context, under the key {@code Grant.class}.
 */
public final class LeaderJob {

    private LeaderJob() {}

    /** Throws {@link IllegalStateException} on a thread that runs no such job. */
    public static Grant term() {
        Job job = Job.current();
        if (job == null) {
            throw new IllegalStateException("This thread is not running a @LeaderOnly job. "
                    + "A call from within the same bean passes no proxy, and so is not one");
        }
        return job.term;
    }

    /** The fencing token of {@link #term()}. */
    public static long token() {
        return term().token();
    }
}
