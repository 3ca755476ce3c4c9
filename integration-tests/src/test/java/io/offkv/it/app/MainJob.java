package io.offkv.it.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Child;
import io.offkv.it.kit.Eventually;
import java.util.List;
import java.util.function.Consumer;

/** What offkv is for, from end to end, with two JVMs of an app named "sample". */
final class MainJob {

    /** One running copy of the app. */
    interface Copy extends AutoCloseable {

        Child process();

        int port();

        /** Asserts that it shows this greeting and has discovered exactly these ports, which are sorted. */
        void assertSees(String greeting, List<Integer> ports) throws Exception;

        default boolean hasRunTheJob() {
            return process().output().contains("Running the job");
        }

        @Override
        default void close() {
            process().close();
        }
    }

    /** So long that a successor cannot be owed to the lease running out. */
    static final String LONG_LEASE = "--offkv.session-ttl=10m";

    private MainJob() {}

    /** {@code writeGreeting} uses the store's own client. Returns the copy that is left running. */
    static Copy run(Copy first, Copy second, Consumer<String> writeGreeting) {
        List<Copy> both = List.of(first, second);
        both.forEach(copy -> copy.process().awaitOutput("Started "));
        List<Integer> ports = both.stream().map(Copy::port).sorted().toList();
        for (String greeting : List.of("Good morning", "Good evening")) {
            writeGreeting.accept(greeting);
            both.forEach(copy -> Eventually.holds(() -> copy.assertSees(greeting, ports)));
        }

        Eventually.holds(() -> assertThat(both).anyMatch(Copy::hasRunTheJob));
        Copy leader = first.hasRunTheJob() ? first : second;
        Copy follower = leader.equals(first) ? second : first;
        assertThat(follower.hasRunTheJob()).isFalse();

        leader.process().terminate();
        Eventually.holds(() -> assertThat(follower.hasRunTheJob()).isTrue());
        Eventually.holds(() -> follower.assertSees("Good evening", List.of(follower.port())));
        assertThat(leader.process().output()).doesNotContain("ERROR");
        return follower;
    }
}
