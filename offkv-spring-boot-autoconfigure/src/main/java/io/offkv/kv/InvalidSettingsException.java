package io.offkv.kv;

/** The URL or another setting cannot be used. The message repeats nothing that could be a secret. */
public final class InvalidSettingsException extends KvException {

    public InvalidSettingsException(String message) {
        super(message);
    }
}
