package io.offkv.it.faults.history;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;

/** Something that a client did or saw. Times are {@link System#nanoTime()}, which all JVMs of a Linux host share. */
public sealed interface Event extends Serializable
        permits Op,
                Event.Sight,
                Event.Hold,
                Event.LeaseProbe,
                Event.FencedWrite,
                Event.Tick,
                Event.Stall,
                Event.Redials,
                Event.Surprise {

    /**
     * Accounts as seen together.
     *
     * @param versions by key; each transfer leaves a version above all before it
     * @param asked when the read or the watch began
     */
    record Sight(String observer, Source source, long total, Map<String, Long> versions, long asked) implements Event {

        public enum Source {
            TREE,
            WATCH,
            CONFIG
        }

        public long newest() {
            return Collections.max(versions.values());
        }
    }

    /**
     * One grant of a lock or of leadership. A pause can fall between asking and reading the clock, so both times err
     * toward a shorter hold.
     *
     * @param from read after the first "yes, you hold it"
     * @param until read before the last
     */
    record Hold(String resource, String holder, long token, long from, long until) implements Event {}

    /** Whether a leased key was found, and whether its lease called itself valid after that. */
    record LeaseProbe(String client, boolean found, boolean trusted, long time) implements Event {}

    /** An acknowledged write that a lock guarded. */
    record FencedWrite(String resource, long token, long version) implements Event {}

    /** One run of a cron job. */
    record Tick(String runner, Instant due) implements Event {}

    /** A stretch in which a client's process did not run. */
    record Stall(String client, long from, long until) implements Event {}

    /** The connections that a client opened while its link was cut. */
    record Redials(String client, long connections, Duration outage) implements Event {}

    /** An error that no fault excuses. */
    record Surprise(String client, String what) implements Event {}
}
