package io.offkv.config;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One instance of a refresh-scoped bean. It is destroyed when it is retired and its last call has returned. */
final class ScopedInstance {

    private static final Logger log = LoggerFactory.getLogger(ScopedInstance.class);

    private final String name;
    private final ReentrantLock building = new ReentrantLock();

    /** The calls under way, and one more until it is retired. */
    private final AtomicInteger users = new AtomicInteger(1);

    private volatile @Nullable Object bean;
    private volatile Runnable destruction = Dependent.NOTHING;

    ScopedInstance(String name) {
        this.name = name;
    }

    @Nullable
    Object beanIfBuilt() {
        return bean;
    }

    /** Builds it if need be. The caller must be a user. */
    Object bean(Supplier<Object> factory) {
        Object built = bean;
        if (built != null) {
            return built;
        }
        building.lock();
        try {
            built = bean;
            if (built == null) {
                built = factory.get();
                bean = built;
            }
            return built;
        } finally {
            building.unlock();
        }
    }

    void onDestruction(Runnable callback) {
        destruction = callback;
    }

    /** Returns false if it is too late. */
    boolean use() {
        return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    void release() {
        if (users.decrementAndGet() == 0) {
            try {
                destruction.run();
            } catch (RuntimeException e) {
                log.warn("Destroying the old {} failed", name, e);
            }
        }
    }
}
