package io.offkv.leader;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.scheduling.support.CronExpression;

/** The ticks of a job, from all its cron expressions. */
record CronSchedule(List<Cron> crons) {

    record Cron(CronExpression expression, ZoneId zone) {}

    /** The 29th of February can be eight years away. */
    private static final long FURTHEST_BACK_SECONDS = Duration.ofDays(9 * 366).toSeconds();

    private static final Duration MOST_EARLY = Duration.ofSeconds(5);

    /** The latest tick that is not after this instant. */
    Optional<Instant> latest(Instant instant) {
        // An expression can only look ahead, so this bisects for the last second from which it still finds one in time.
        long from = instant.getEpochSecond() - FURTHEST_BACK_SECONDS;
        long tooLate = instant.getEpochSecond();
        while (tooLate - from > 1) {
            long middle = from + (tooLate - from) / 2;
            if (next(Instant.ofEpochSecond(middle), instant).isPresent()) {
                from = middle;
            } else {
                tooLate = middle;
            }
        }
        return next(Instant.ofEpochSecond(from), instant);
    }

    /** The tick that a scheduler means when it fires now. It may be late, or a little early if the clock was set. */
    Optional<Instant> firedAt(Instant now) {
        Optional<Instant> latest = latest(now);
        Duration late = Duration.between(latest.orElse(Instant.EPOCH), now);
        return next(now, now.plus(Collections.min(List.of(MOST_EARLY, late.dividedBy(10)))))
                .or(() -> latest);
    }

    private Optional<Instant> next(Instant after, Instant atMost) {
        return crons.stream()
                .map(cron -> cron.expression().next(after.atZone(cron.zone())))
                .filter(Objects::nonNull)
                .map(ZonedDateTime::toInstant)
                .min(Comparator.naturalOrder())
                .filter(tick -> !tick.isAfter(atMost));
    }

    /** Stored, to tell whether an earlier leader had the same schedule. */
    String text() {
        return crons.stream()
                .map(cron -> cron.expression() + " " + cron.zone())
                .sorted()
                .collect(Collectors.joining("; "));
    }
}
