package io.offkv.config;

import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Knows who has read which names, found or not. It listens to the reads, so it does not matter how they were made. */
final class Reads {

    /** To be followed by a bean that may have looked up any other. */
    static final String ANY_BEAN = "*";

    /** Past this, a dependent counts as having read everything, so that computed names cannot fill the heap. */
    private static final int MOST_NAMES = 10_000;

    private final Map<String, Set<Dependent>> readers = new ConcurrentHashMap<>();
    private final Map<String, Set<Dependent>> followers = new ConcurrentHashMap<>();

    @SuppressWarnings("ThreadLocalUsage") // Each app in a JVM has its own.
    private final ThreadLocal<@Nullable Frame> innermost = new ThreadLocal<>();

    /** A stretch of one thread's work, whose reads belong to one dependent. */
    class Frame {

        final Dependent owner;
        private @Nullable Frame outer;

        Frame(Dependent owner) {
            this.owner = owner;
        }

        void read(String name) {
            add(owner, name);
        }

        /** All names were listed. */
        void listed() {}

        /** For a frame that nobody leaves, because Spring tells nobody when building a bean has failed. */
        boolean isOver() {
            return false;
        }

        final void enter() {
            outer = current();
            innermost.set(this);
        }

        final void leave() {
            innermost.set(outer);
        }

        final <T> T around(Supplier<T> work) {
            enter();
            try {
                return work.get();
            } finally {
                leave();
            }
        }
    }

    @Nullable
    Frame current() {
        Frame frame = innermost.get();
        while (frame != null && frame.isOver()) {
            frame.leave();
            frame = frame.outer;
        }
        return frame;
    }

    void record(String name) {
        Frame frame = current();
        if (frame != null) {
            frame.read(name);
        }
    }

    void recordListing() {
        Frame frame = current();
        if (frame != null) {
            frame.listed();
        }
    }

    /** Notes that whoever is at work on this thread uses a bean that Spring did not inject. */
    void recordUse(String bean) {
        Frame frame = current();
        if (frame != null && !frame.owner.bean.equals(bean) && !frame.owner.bean.isEmpty()) {
            follow(frame.owner, bean);
        }
    }

    <T> T recording(Dependent dependent, Supplier<T> work) {
        return new Frame(dependent).around(work);
    }

    /** Does some work and hands over the names that it reads, without anything depending on them. */
    <T> T collecting(Consumer<String> names, Supplier<T> work) {
        return new Frame(new Dependent("")) {
            @Override
            void read(String name) {
                names.accept(name);
            }
        }.around(work);
    }

    void add(Dependent dependent, String name) {
        String folded = dependent.reads.size() < MOST_NAMES ? Names.fold(name) : Names.ALL;
        if (!dependent.reads.contains(folded) && !Names.isCovered(folded, dependent.reads)) {
            readers.computeIfAbsent(folded, unread -> ConcurrentHashMap.newKeySet(1))
                    .add(dependent);
            dependent.reads.add(folded);
        }
    }

    void follow(Dependent dependent, String bean) {
        followers
                .computeIfAbsent(bean, unfollowed -> ConcurrentHashMap.newKeySet(1))
                .add(dependent);
    }

    Set<Dependent> readersOf(String name) {
        Set<Dependent> found = new LinkedHashSet<>();
        for (String folded : Names.lineage(Names.fold(name))) {
            found.addAll(readers.getOrDefault(folded, Set.of()));
        }
        return found;
    }

    Set<Dependent> followersOf(String bean) {
        return followers.getOrDefault(bean, Set.of());
    }
}
