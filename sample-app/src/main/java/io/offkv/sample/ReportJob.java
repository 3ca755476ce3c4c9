package io.offkv.sample;

import io.offkv.leader.LeaderJob;
import io.offkv.leader.LeaderOnly;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Scheduled on every copy, and run on one. */
@Component
class ReportJob {

    private static final Logger log = LoggerFactory.getLogger(ReportJob.class);

    @LeaderOnly
    @Scheduled(fixedDelayString = "${report.every:2s}")
    void report() {
        log.info("Running the job as the leader, with token {}", LeaderJob.token());
    }
}
