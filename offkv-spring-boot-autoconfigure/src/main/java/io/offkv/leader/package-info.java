/**
 * Leadership in a Spring application: {@link io.offkv.leader.LeaderElection} and {@link io.offkv.leader.LeaderOnly}.
 *
 * <p>Not guaranteed: that a job stops when leadership is lost, since it can ignore the interrupt or be paused, so what
 * it writes needs its fencing token; that a cron tick whose leader dies while running it is run again; that a call from
 * within the same bean is guarded, since it passes no proxy.
 */
@NullMarked
package io.offkv.leader;

import org.jspecify.annotations.NullMarked;
