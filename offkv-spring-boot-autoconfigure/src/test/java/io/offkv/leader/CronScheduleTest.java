package io.offkv.leader;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.LongRange;
import org.springframework.scheduling.support.CronExpression;

class CronScheduleTest {

    @Provide
    Arbitrary<CronSchedule.Cron> crons() {
        return Arbitraries.of(
                        "* * * * * *",
                        "*/7 * 2 * * *",
                        "0 0 2 * * *",
                        "0 30 2 * * *",
                        "0 0 9 * * MON-FRI",
                        "0 0 0 L * *",
                        "0 0 0 29 2 *")
                .flatMap(text -> Arbitraries.of("UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata")
                        .map(zone -> new CronSchedule.Cron(CronExpression.parse(text), ZoneId.of(zone))));
    }

    @Property(tries = 300, seed = "1")
    void eachTickThatSpringFiresIsRecognisedUntilTheNext(
            @ForAll("crons") CronSchedule.Cron cron,
            @ForAll @LongRange(min = 1_700_000_000, max = 2_500_000_000L) long second) {
        CronSchedule schedule = new CronSchedule(List.of(cron));
        var tick = cron.expression().next(Instant.ofEpochSecond(second).atZone(cron.zone()));
        Instant next = cron.expression().next(tick).toInstant();

        assertThat(schedule.latest(tick.toInstant())).contains(tick.toInstant());
        assertThat(schedule.latest(next.minusMillis(1))).contains(tick.toInstant());
        assertThat(schedule.firedAt(tick.toInstant().minusMillis(20))).contains(tick.toInstant());
        assertThat(schedule.firedAt(tick.toInstant().plusMillis(800))).contains(tick.toInstant());
    }

    @Example
    void severalExpressionsAreOneSeriesOfTicks() {
        CronSchedule schedule = new CronSchedule(Stream.of("0 0 2 * * *", "0 0 14 * * *")
                .map(text -> new CronSchedule.Cron(CronExpression.parse(text), ZoneId.of("UTC")))
                .toList());

        assertThat(schedule.latest(Instant.parse("2030-01-02T13:00:00Z")))
                .contains(Instant.parse("2030-01-02T02:00:00Z"));
        assertThat(schedule.latest(Instant.parse("2030-01-02T01:00:00Z")))
                .contains(Instant.parse("2030-01-01T14:00:00Z"));
        assertThat(new CronSchedule(List.of()).latest(Instant.parse("2030-01-02T01:00:00Z")))
                .isEmpty();
    }
}
