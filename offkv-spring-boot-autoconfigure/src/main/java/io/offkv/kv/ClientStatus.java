package io.offkv.kv;

import org.jspecify.annotations.Nullable;

/**
 * What a client knows of itself without asking the store.
 *
 * @param store the kind of store, such as "ZooKeeper"
 * @param url the URL without credentials, or any option but the prefix
 * @param connected whether the latest call, renewal or watch event reached the store
 * @param lease the valid lease, if the client holds one
 */
public record ClientStatus(
        String store,
        String url,
        boolean connected,
        @Nullable Lease lease) {}
