package io.offkv.config;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Something that has read properties. As it stands, it does nothing when they change. */
class Dependent {

    static final Runnable NOTHING = () -> {};

    final String bean;

    /** Folded. Each stands for all below it too, since a map or list is asked for by its own name first. */
    final Set<String> reads = ConcurrentHashMap.newKeySet();

    Dependent(String bean) {
        this.bean = bean;
    }

    /**
     * Works out what this must become, while the environment shows the next version to this thread. Changes nothing,
     * and throws if that version is unfit.
     *
     * @return what makes the change
     */
    Runnable prepare(Version before) {
        return NOTHING;
    }

    /** Whether the bean is different after a change, so that what was built from it must be built again. */
    boolean changesBean() {
        return true;
    }

    /** The beans that go on with the old value of this changed property. */
    List<String> leftStale(String name) {
        return List.of();
    }

    /** A singleton that read properties in a way that cannot be repeated. */
    static class Fixed extends Dependent {

        Fixed(String bean) {
            super(bean);
        }

        @Override
        boolean changesBean() {
            return false;
        }

        @Override
        List<String> leftStale(String name) {
            return List.of(bean);
        }
    }
}
