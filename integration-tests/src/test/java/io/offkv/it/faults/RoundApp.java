package io.offkv.it.faults;

import io.offkv.config.Live;
import io.offkv.coordination.Locks;
import io.offkv.it.faults.history.Event;
import io.offkv.it.faults.history.Event.Sight;
import io.offkv.it.faults.history.Journal;
import io.offkv.it.faults.work.Actor;
import io.offkv.it.faults.work.Crew;
import io.offkv.it.faults.work.Holder;
import io.offkv.it.faults.work.Publisher;
import io.offkv.kv.KvClient;
import io.offkv.leader.LeaderElection;
import io.offkv.leader.LeaderJob;
import io.offkv.leader.LeaderOnly;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** A whole app: it does what a plain client does, and also leads, runs a cron job, and reads config and instances. */
@EnableAutoConfiguration
@EnableScheduling
@EnableConfigurationProperties(RoundApp.Split.class)
@Import(RoundApp.Cron.class)
class RoundApp implements RemoteApp.Commands {

    @ConfigurationProperties("split")
    record Split(long serial, long left, long right) {}

    static class Cron {

        static final Journal RUNS = new Journal();
        static final AtomicBoolean RAN = new AtomicBoolean();

        @Value("${offkv.discovery.id}")
        private String name;

        @LeaderOnly
        @Scheduled(cron = "* * * * * *")
        public void tick() {
            RUNS.add(new Event.Tick(name, LeaderJob.tick().orElseThrow()));
            RAN.set(true);
        }
    }

    private final Actor actor;
    private final Crew crew;
    private final Locks locks;
    private final LeaderElection election;
    private final Live<Split> split;
    private final DiscoveryClient discovery;

    @Value("${split.serial}")
    private volatile long serial;

    private Split lastSeen;

    RoundApp(
            KvClient kv,
            Locks locks,
            LeaderElection election,
            Live<Split> split,
            DiscoveryClient discovery,
            @Value("${offkv.discovery.id}") String name,
            @Value("${offkv.timeout}") Duration timeout,
            @Value("${seed}") long seed) {
        this.actor = new Actor(name, kv, timeout, Cron.RUNS);
        this.crew = new Crew(actor, seed);
        this.locks = locks;
        this.election = election;
        this.split = split;
        this.discovery = discovery;
    }

    @Override
    public Object answer(String command) {
        switch (command) {
            case "start" -> start();
            case "stop" -> crew.stop();
            default -> {}
        }
        return switch (command) {
            case "leads" -> election.isLeader();
            case "events" -> actor.journal().all(Event.class).toArray(Event[]::new);
            default -> crew.status();
        };
    }

    private void start() {
        Duration poll = Duration.ofMillis(10);
        crew.start(locks);
        crew.runShared("leadership", poll, new Holder(actor, crew.random(), Crew.LONG_TURN).leading(election));
        crew.runShared("cron", poll, () -> Cron.RAN.getAndSet(false));
        crew.runOwn("config", poll, this::readConfig);
        crew.show("Live", () -> Long.toString(split.get().serial()));
        crew.show("@Value", () -> Long.toString(serial));
        crew.show(
                "instances",
                () -> discovery.getInstances(Publisher.APPLICATION).stream()
                        .map(ServiceInstance::getInstanceId)
                        .sorted()
                        .toList()
                        .toString());
    }

    private boolean readConfig() {
        Split now = split.get();
        if (!now.equals(lastSeen)) {
            lastSeen = now;
            actor.journal()
                    .add(new Sight(
                            actor.name() + " config",
                            Sight.Source.CONFIG,
                            now.left() + now.right(),
                            Map.of("serial", now.serial()),
                            System.nanoTime()));
        }
        return true;
    }
}
