package io.offkv.config;

import io.offkv.config.ConfigStatus.HeldBack;

/** A change is held back, with all that was written with it. */
public final class OffkvConfigRejectedEvent extends OffkvConfigEvent {

    private final transient HeldBack heldBack;

    OffkvConfigRejectedEvent(OffkvConfig source, HeldBack heldBack) {
        super(source);
        this.heldBack = heldBack;
    }

    /** The key at fault. */
    public HeldBack heldBack() {
        return heldBack;
    }
}
