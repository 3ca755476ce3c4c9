package io.offkv.config;

/** The first status, once the context is refreshed, and then each that differs. */
public final class OffkvConfigStatusEvent extends OffkvConfigEvent {

    private final transient ConfigStatus status;

    OffkvConfigStatusEvent(OffkvConfig source, ConfigStatus status) {
        super(source);
        this.status = status;
    }

    public ConfigStatus status() {
        return status;
    }
}
