package io.offkv.config;

import io.offkv.kv.KvException;

/** The bean that tells what configuration this instance runs. */
public interface OffkvConfig {

    /** Asks nothing of the store. An {@link OffkvConfigStatusEvent} follows each change of it. */
    ConfigStatus status();

    /**
     * Reads the store, and waits until all that was written before this call is live or held back, and listeners have
     * heard of it. Meant for tests.
     *
     * @throws KvException if the store cannot be read, or this takes longer than a minute
     */
    ConfigStatus sync();
}
