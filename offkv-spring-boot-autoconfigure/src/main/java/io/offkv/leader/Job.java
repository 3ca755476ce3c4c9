package io.offkv.leader;

import io.offkv.coordination.Grant;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run of a guarded method or task, from its admission until its result is complete. */
final class Job {

    interface Body<E extends Throwable> {
        @Nullable
        Object run() throws E;
    }

    private static final ThreadLocal<Job> CURRENT = new ThreadLocal<>();

    final JobGate gate;
    final Grant term;
    final CompletableFuture<Void> ended = new CompletableFuture<>();

    /** Completes when the job must stop. */
    final CompletableFuture<Void> aborted = new CompletableFuture<>();

    /** The cron tick that the job has claimed. */
    volatile @Nullable Instant tick;

    private final String name;
    private final long began = System.nanoTime();
    private final AtomicBoolean ending = new AtomicBoolean();
    private @Nullable Thread thread;
    private boolean interrupted;

    Job(JobGate gate, String name, Grant term) {
        this.gate = gate;
        this.name = name;
        this.term = term;
    }

    static @Nullable Job current() {
        return CURRENT.get();
    }

    /** Runs the part of the job that is on the calling thread. A throw ends the job. */
    <E extends Throwable> @Nullable Object call(Body<E> body) throws E {
        Job outer = CURRENT.get();
        CURRENT.set(this);
        attach();
        try {
            return body.run();
        } catch (Throwable e) {
            end(false);
            throw e;
        } finally {
            // The interrupt was meant for this job, not for the next task of a pooled thread.
            if (detach() && outer == null) {
                Thread.interrupted();
            }
            if (outer == null) {
                CURRENT.remove();
            } else {
                CURRENT.set(outer);
            }
        }
    }

    void abort() {
        aborted.complete(null);
        interruptIfAborted();
    }

    void end(boolean succeeded) {
        finish(observer -> observer.onRun(gate.election.name(), name, succeeded, System.nanoTime() - began));
    }

    /** Ends a job that was admitted and then must not run. */
    void skip(LeaderObserver.Skip reason) {
        finish(observer -> observer.onSkip(gate.election.name(), name, reason));
    }

    private void finish(Consumer<LeaderObserver> report) {
        if (!ending.getAndSet(true)) {
            gate.observers.forEach(report);
            ended.complete(null);
        }
    }

    private synchronized void attach() {
        thread = Thread.currentThread();
        interruptIfAborted();
    }

    private synchronized void interruptIfAborted() {
        if (thread != null && aborted.isDone()) {
            interrupted = true;
            thread.interrupt();
        }
    }

    private synchronized boolean detach() {
        thread = null;
        return interrupted;
    }
}
