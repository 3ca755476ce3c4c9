/**
 * The client: a tree of versioned keys with transactions, leases and watches, the same on every store.
 *
 * <p>Not guaranteed: that a watch shows every state (only {@code watchFrom} does), that versions are consecutive, or
 * that they keep growing across a restore of the store from a backup.
 */
@NullMarked
package io.offkv.kv;

import org.jspecify.annotations.NullMarked;
