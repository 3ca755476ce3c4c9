package io.offkv.config;

import org.springframework.context.ApplicationEvent;

/** News of the configuration. Listeners are called one at a time, and one that throws does not stop the others. */
public abstract sealed class OffkvConfigEvent extends ApplicationEvent
        permits OffkvConfigChangedEvent, OffkvConfigRejectedEvent, OffkvConfigStatusEvent {

    OffkvConfigEvent(OffkvConfig source) {
        super(source);
    }
}
