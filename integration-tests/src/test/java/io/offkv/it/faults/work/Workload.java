package io.offkv.it.faults.work;

/** What one thread does over and over. */
@FunctionalInterface
public interface Workload {

    /** Does one round, and says whether the store served it. */
    boolean step() throws InterruptedException;
}
