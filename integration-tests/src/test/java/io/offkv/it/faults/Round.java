package io.offkv.it.faults;

import io.offkv.it.faults.check.Durability;
import io.offkv.it.faults.check.Exclusion;
import io.offkv.it.faults.check.Linearizability;
import io.offkv.it.faults.check.Liveness;
import io.offkv.it.faults.check.Snapshots;
import io.offkv.it.faults.history.Journal;
import io.offkv.it.faults.history.Status;
import io.offkv.it.faults.nemesis.ClientPauses;
import io.offkv.it.faults.nemesis.Fault;
import io.offkv.it.faults.nemesis.Lane;
import io.offkv.it.faults.nemesis.Link;
import io.offkv.it.faults.nemesis.LinkFaults;
import io.offkv.it.faults.nemesis.Nemesis;
import io.offkv.it.faults.nemesis.ServerFaults;
import io.offkv.it.faults.work.Bank;
import io.offkv.it.faults.work.Ledger;
import io.offkv.it.faults.work.Publisher;
import io.offkv.it.kit.Child;
import io.offkv.it.kit.Cluster;
import io.offkv.kv.HistoryUnsupportedException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;

/**
 * Three plain clients, each tied to one node, and two apps that know all nodes, at work while faults come and go. Then
 * all is healed, and the history is checked.
 */
final class Round implements AutoCloseable {

    private static final String PREFIX = "/round";
    private static final int PLAIN_CLIENTS = 3;
    private static final List<String> APPS = List.of("app-0", "app-1");
    private static final Duration SESSION_TTL = Duration.ofSeconds(3);
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final Cluster cluster;
    private final long seed;
    private final Journal journal = new Journal();
    private final List<Link> links = new ArrayList<>();
    private final List<Participant> clients = new ArrayList<>();
    private final List<AppClient> apps = new ArrayList<>();

    /** Past the proxies. It prepares the keys and reads the truth in the end. */
    private final KvClient referee;

    Round(Cluster cluster, long seed) {
        this.cluster = cluster;
        this.seed = seed;
        this.referee = KvClient.open(
                KvSettings.of(cluster.url(PREFIX)).withTimeout(PATIENCE).withSessionTtl(SESSION_TTL));
    }

    Verdict play(Set<Fault> kinds, Duration duration) throws InterruptedException, ExecutionException {
        Ledger.prepare(referee);
        Bank.prepare(referee);
        Publisher.prepare(referee);
        gatherClients();
        clients.forEach(Participant::start);
        Map<Fault, Integer> faults = Nemesis.run(lanes(), kinds, seed, duration);

        long healed = System.nanoTime();
        Map<String, List<String>> violations = new LinkedHashMap<>();
        violations.put("recovery", lasting(() -> Liveness.stuck(statuses(), healed)));
        clients.parallelStream().forEach(Participant::stop);
        violations.put("convergence", lasting(this::divergence));
        clients.forEach(client -> journal.addAll(client.events()));
        violations.put("linearizability", Linearizability.violations(journal));
        violations.put("durability", Durability.violations(journal, Ledger.contents(referee)));
        violations.put("whole transactions", Snapshots.torn(journal));
        violations.put("fresh snapshots", Snapshots.stale(journal));
        violations.put("watch order", Snapshots.backwards(journal));
        violations.put("one holder", Exclusion.overlaps(journal));
        violations.put("leases", Exclusion.earlyExpiries(journal));
        violations.put("fencing", Exclusion.unfencedWrites(journal));
        violations.put("cron ticks", Exclusion.repeatedTicks(journal));
        violations.put("deadlines", Liveness.lateCalls(journal));
        violations.put("backoff", Liveness.hammering(journal));
        violations.put("known errors", Liveness.surprises(journal));
        return new Verdict(journal, faults, violations);
    }

    private void gatherClients() {
        Random seeds = new Random(~seed);
        List<Integer> ports = cluster.ports();
        for (String name : APPS) {
            List<Integer> rotated = new ArrayList<>(ports);
            Collections.rotate(rotated, apps.size());
            AppClient app = new AppClient(new RemoteApp(
                    RoundApp.class,
                    name,
                    link(name, rotated),
                    "--offkv.timeout=10s",
                    "--offkv.session-ttl=" + SESSION_TTL,
                    "--seed=" + seeds.nextLong()));
            apps.add(app);
            clients.add(app);
        }
        for (int i = 0; i < PLAIN_CLIENTS; i++) {
            String name = "client-" + i;
            String url = link(name, List.of(ports.get(i % ports.size())));
            clients.add(new PlainClient(name, KvSettings.of(url).withSessionTtl(SESSION_TTL), seeds.nextLong()));
        }
        apps.forEach(client -> client.app().awaitReady());
    }

    private String link(String client, List<Integer> ports) {
        Link link = new Link(client, cluster, ports);
        links.add(link);
        return link.url(PREFIX);
    }

    private List<Lane> lanes() {
        return List.of(
                new ServerFaults(cluster, links, keepsHistory()),
                new LinkFaults(links, journal),
                new ClientPauses(this::leadingApp, referee.lease().ttl()));
    }

    private boolean keepsHistory() {
        try {
            return !referee.history("/bank", 1).isEmpty();
        } catch (HistoryUnsupportedException e) {
            return false;
        }
    }

    private Child leadingApp() {
        return apps.stream()
                .filter(AppClient::leads)
                .findFirst()
                .orElse(apps.get(0))
                .app()
                .process;
    }

    private List<Status> statuses() {
        return clients.stream().map(Participant::status).toList();
    }

    private List<String> divergence() {
        List<Status> views = new ArrayList<>(statuses());
        views.add(new Status(
                "the store",
                Map.of(),
                Map.of("instances", Publisher.registered(referee).toString())));
        String bank = Bank.truth(referee);
        String serial = Publisher.serial(referee);
        String instances = Publisher.expectedInstances(referee, APPS).toString();
        return Liveness.diverged(
                views,
                Map.of("bank", bank, "branches", bank, "Live", serial, "@Value", serial, "instances", instances));
    }

    /** The violations that do not go away with time. */
    private static List<String> lasting(Supplier<List<String>> check) throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        List<String> violations = check.get();
        while (!violations.isEmpty() && System.nanoTime() - deadline < 0) {
            Thread.sleep(250);
            violations = check.get();
        }
        return violations;
    }

    @Override
    public void close() {
        clients.forEach(Participant::close);
        referee.close();
        links.forEach(Link::close);
    }
}
