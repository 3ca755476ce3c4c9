package io.offkv.kv;

/** The client was closed before the call was sent. */
public final class ClientClosedException extends KvException {

    public ClientClosedException() {
        super("The offkv client is closed");
    }
}
