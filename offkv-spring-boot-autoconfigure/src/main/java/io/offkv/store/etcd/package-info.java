/**
 * {@code etcd://}: the store on etcd 3.4 and later. It speaks through the gRPC stubs that jetcd bundles, since jetcd's
 * own client cannot keep a lease on a put, loses events when it resumes a watch, and retries writes.
 *
 * <p>Not guaranteed: how long history is kept, which is up to the server's compaction; that one layout sees the other's
 * keys; and that a watch stops when its user's rights are taken away, as etcd checks them only when a watch opens.
 */
@NullMarked
package io.offkv.store.etcd;

import org.jspecify.annotations.NullMarked;
