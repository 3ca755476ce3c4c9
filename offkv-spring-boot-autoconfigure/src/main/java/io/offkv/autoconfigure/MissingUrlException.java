package io.offkv.autoconfigure;

import io.offkv.kv.KvException;

/** There is no default store: an in-memory one would make every instance the leader. */
final class MissingUrlException extends KvException {

    MissingUrlException() {
        super("offkv.url is not set");
    }
}
