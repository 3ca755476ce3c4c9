package io.offkv.leader;

/** Hears what elections and their jobs do. It must be quick and must not throw. */
public interface LeaderObserver {

    /** Why a job did not run. */
    enum Skip {
        NOT_LEADER,
        /** The cron tick has been run, or fell within the run of a missed one. */
        TICK_TAKEN
    }

    /** Called once for each election, also for those that began before this observer was added. */
    void onElection(LeaderElection election);

    void onTerm(String election);

    /** A job is named {@code bean.method}, or {@code runnable} for every task that is wrapped in code */
    void onRun(String election, String job, boolean succeeded, long nanos);

    void onSkip(String election, String job, Skip reason);
}
