package org.springframework.samples.clinic;

import io.offkv.leader.LeaderOnly;
import java.util.Optional;
import org.springframework.scheduling.annotation.Scheduled;

/** A bean of an app that grew from one of Spring's samples, and so shares the root of Spring's package names. */
public class Reminders {

    @LeaderOnly
    public Optional<String> send() {
        return Optional.of("sent");
    }

    @Scheduled(fixedDelayString = "${delay:1h}", initialDelayString = "1h")
    public void sweep() {}
}
