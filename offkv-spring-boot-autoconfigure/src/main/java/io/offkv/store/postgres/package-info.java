/**
 * {@code postgresql://}: the store in the schema {@code offkv}, whose rules are the functions in {@code schema.sql}.
 *
 * <p>Not guaranteed: that a write or a lease survives a failover to an asynchronous standby, and that leases keep their
 * length when the database's clock is set.
 */
@NullMarked
package io.offkv.store.postgres;

import org.jspecify.annotations.NullMarked;
