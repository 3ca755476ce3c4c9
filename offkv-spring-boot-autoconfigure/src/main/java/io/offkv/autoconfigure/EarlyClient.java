package io.offkv.autoconfigure;

import io.offkv.kv.KvClient;

/**
 * The client that read the configuration before there were beans. When it is registered as a singleton, it becomes the
 * {@code KvClient} bean, unless beans or later properties describe another connection.
 */
record EarlyClient(KvClient client, OffkvProperties openedWith) {}
