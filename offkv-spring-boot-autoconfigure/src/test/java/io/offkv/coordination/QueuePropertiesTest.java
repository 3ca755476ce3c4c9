package io.offkv.coordination;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.offkv.kv.Keys;
import io.offkv.kv.KvClient;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

class QueuePropertiesTest {

    @Property(tries = 500, seed = "1")
    void everyNameIsOneValidSegmentThatDecodesToIt(@ForAll @StringLength(min = 1, max = 50) String name) {
        Assume.that(!name.isBlank() && UTF_8.newEncoder().canEncode(name));
        for (String each : List.of(name, ".", "..", "a/b", "%2E")) {
            String folder = Keys.check(Layout.lock(each));

            assertThat(Keys.parent(folder)).isEqualTo("/locks");
            assertThat(URLDecoder.decode(Keys.name(folder), UTF_8)).isEqualTo(each);
        }
    }

    /** Three processes join and leave in any order. After each step, exactly those hold whom a plain list says. */
    @Property(tries = 150, seed = "2")
    void turnsAreThoseOfAPlainList(@ForAll @Size(max = 25) List<@IntRange(max = 59) Integer> steps) throws Exception {
        try (KvClient client = KvClient.open("mem://" + UUID.randomUUID())) {
            List<Lines> processes = Stream.of("a", "b", "c")
                    .map(name -> new Lines(client, name, true))
                    .toList();
            List<Seat> queue = new ArrayList<>();
            for (int step : steps) {
                if (step < 36 || queue.isEmpty()) {
                    Seat seat = processes.get(step % 3).join("/locks/x", step % 2 == 0);
                    queue.add(seat);
                    awaitPlace(seat);
                } else {
                    queue.remove(step % queue.size()).leave().get();
                }
                checkTurns(queue);
            }
            processes.forEach(Lines::close);

            assertThat(client.tree("/locks/x").entries()).isEmpty();
        }
    }

    private static void checkTurns(List<Seat> queue) throws Exception {
        long token = 0;
        for (int i = 0; i < queue.size(); i++) {
            Seat seat = queue.get(i);
            if (i == 0 || queue.subList(0, i + 1).stream().allMatch(ahead -> ahead.shared)) {
                seat.granted.get(1, TimeUnit.MINUTES);
                assertThat(seat.token()).isGreaterThan(token);
                token = seat.token();
            } else {
                assertThat(seat.isHeld()).isFalse();
            }
        }
    }

    private static void awaitPlace(Seat seat) {
        AtomicBoolean placed = new AtomicBoolean();
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .pollInSameThread()
                .atMost(Duration.ofMinutes(1))
                .until(() -> {
                    seat.line.run(() -> placed.set(seat.ticket != null && seat.ticket.createdVersion != 0));
                    return placed.get();
                });
    }
}
