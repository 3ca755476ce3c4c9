package io.offkv.autoconfigure;

import io.offkv.kv.KvClient;

/**
 * The client that read the configuration before there were beans. When it is registered as a singleton, it becomes the
 * {@code KvClient} bean, unless beans or later properties describe another connection.
 */
final class EarlyClient {

    private final KvClient client;
    private final OffkvProperties openedWith;
    private volatile boolean adopted;

    EarlyClient(KvClient client, OffkvProperties openedWith) {
        this.client = client;
        this.openedWith = openedWith;
    }

    /** Hands the client over to be the bean. */
    KvClient client() {
        adopted = true;
        return client;
    }

    OffkvProperties openedWith() {
        return openedWith;
    }

    boolean isAdopted() {
        return adopted;
    }

    void discard() {
        client.close();
    }
}
