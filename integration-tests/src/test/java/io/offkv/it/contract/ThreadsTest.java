package io.offkv.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.offkv.it.kit.Child;
import io.offkv.it.kit.Jvm;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A client's threads, its driver's included, are daemons and end on close. Each store gets a JVM to itself. */
class ThreadsTest {

    @ParameterizedTest
    @MethodSource("io.offkv.it.kit.TestStore#all")
    void noThreadOutlivesItsClient(TestStore store) {
        try (Child child = Jvm.of(Probe.class).start(store.freshUrl())) {
            assertThat(child.awaitExit(Duration.ofMinutes(2)))
                    .as(child.output())
                    .isZero();
            assertThat(child.output()).contains("not daemons: []", "left over: []");
        }
    }

    static final class Probe {

        /** The JDK's own, which all code in a JVM shares. */
        private static final Pattern SHARED =
                Pattern.compile("CompletableFutureDelayScheduler|ForkJoinPool.commonPool.*|.*Cleaner.*");

        public static void main(String[] args) throws InterruptedException {
            Set<Thread> before = Thread.getAllStackTraces().keySet();
            Supplier<Stream<Thread>> started = () -> Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> !before.contains(thread)
                            && !SHARED.matcher(thread.getName()).matches());
            try (KvClient kv = KvClient.open(args[0])) {
                kv.watch("/a", event -> {}).started().join();
                kv.async().createLeased("/a", "x").join();
                System.out.println("not daemons: "
                        + started.get().filter(thread -> !thread.isDaemon()).toList());
            }
            // Shorter than an idle pool thread would take to end by itself.
            long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(8);
            for (Thread thread : started.get().toList()) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
            System.out.println("left over: "
                    + started.get()
                            .filter(thread -> !thread.getName().startsWith("globalEventExecutor"))
                            .toList());
        }
    }
}
