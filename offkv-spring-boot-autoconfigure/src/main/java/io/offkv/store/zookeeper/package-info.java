/**
 * {@code zk://}: ZooKeeper 3.6 or later. Curator keeps the sessions; calls go to its handle, as none may be retried.
 *
 * <p>Not guaranteed: that a version check notices when another tool erases and re-creates the key in the one round
 * trip between offkv's read and its write.
 */
@NullMarked
package io.offkv.store.zookeeper;

import org.jspecify.annotations.NullMarked;
