/**
 * Locks and elections on one waiting queue of leased keys. Needs no Spring.
 *
 * <p>Not guaranteed: that a holder which has just been told "held" still holds when it acts, since a process can be
 * paused between any two instructions. Only a fencing token or a guarded transaction closes that gap. Tokens do not keep
 * growing across a store that is restored from a backup or replaced.
 */
@NullMarked
package io.offkv.coordination;

import org.jspecify.annotations.NullMarked;
