/**
 * The store on Consul's key-value and session HTTP API. {@code /a/b} is Consul's {@code a/b}, a version is a
 * {@code ModifyIndex}, and a lease is a session.
 *
 * <p>Not guaranteed: there is no history; a watch can take a few seconds to see that a tree above its key was erased;
 * leased keys outlive a silent client by up to twice the TTL; and keys that an ACL rule hides inside a readable subtree
 * are left out without an error.
 */
@NullMarked
package io.offkv.store.consul;

import org.jspecify.annotations.NullMarked;
