package io.offkv.it.leader;

import io.offkv.autoconfigure.OffkvAutoConfiguration;
import io.offkv.autoconfigure.OffkvLeaderAutoConfiguration;
import io.offkv.leader.LeaderElection;
import io.offkv.leader.LeaderJob;
import io.offkv.leader.LeaderOnly;
import io.offkv.leader.LeadershipGrantedEvent;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import reactor.core.publisher.Mono;

/** An application that prints what it does as the leader, with times from the machine's one monotonic clock. */
@EnableScheduling
@Import(Worker.Jobs.class)
@ImportAutoConfiguration({OffkvAutoConfiguration.class, OffkvLeaderAutoConfiguration.class})
class Worker {

    static class Jobs {
        @LeaderOnly
        void work(long askedAt) {
            System.out.println("JOB " + LeaderJob.token() + " " + askedAt + " " + System.nanoTime() + ";");
        }

        @LeaderOnly
        @Scheduled(cron = "* * * * * *")
        Mono<Void> everySecond() {
            Instant tick = LeaderJob.tick().orElseThrow();
            return Mono.fromRunnable(() -> System.out.println("TICK " + tick + ";"));
        }
    }

    @Autowired
    Jobs jobs;

    @Autowired
    LeaderElection election;

    public static void main(String[] args) {
        new SpringApplicationBuilder(Worker.class).web(WebApplicationType.NONE).run(args);
    }

    @Bean
    static ThreadPoolTaskScheduler taskScheduler(@Value("${skew}") long seconds) {
        ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
        scheduler.setPoolSize(2);
        scheduler.setClock(Clock.offset(Clock.systemUTC(), Duration.ofSeconds(seconds)));
        return scheduler;
    }

    /** The time is taken before the guard is asked, since a pause can come between the guard and the job. */
    @Scheduled(fixedDelay = 20)
    void ask() {
        jobs.work(System.nanoTime());
    }

    @EventListener
    void granted(LeadershipGrantedEvent event) {
        System.out.println("GRANTED " + event.token() + " " + election.isLeader() + ";");
    }
}
