package io.offkv.it.faults.nemesis;

import static org.awaitility.Awaitility.await;

import io.offkv.it.kit.Child;
import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.TcpProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Kills, pauses and compacts the store's nodes. */
public final class ServerFaults implements Lane {

    private static final int LONGEST_DOWN_MILLIS = 3000;

    private final Cluster cluster;
    private final List<Child> nodes;
    private final List<Link> links;
    private final boolean keepsHistory;

    public ServerFaults(Cluster cluster, List<Link> links, boolean keepsHistory) {
        this.cluster = cluster;
        this.nodes = cluster.nodes();
        this.links = links;
        this.keepsHistory = keepsHistory;
    }

    @Override
    public List<Fault> faults() {
        List<Fault> faults = new ArrayList<>(List.of(Fault.KILL_ALL, Fault.PAUSE_SERVER));
        if (nodes.size() > 1) {
            faults.addAll(List.of(Fault.KILL_FOLLOWER, Fault.KILL_LEADER, Fault.LOSE_QUORUM));
        }
        if (keepsHistory) {
            faults.add(Fault.COMPACT);
        }
        return faults;
    }

    @Override
    public void inflict(Fault fault, Random random) throws InterruptedException {
        int leader =
                await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(cluster::leader, index -> index >= 0);
        int follower = (leader + 1 + random.nextInt(2)) % nodes.size();
        int anyone = random.nextInt(nodes.size());
        switch (fault) {
            case KILL_FOLLOWER -> kill(List.of(nodes.get(follower)), random);
            case KILL_LEADER -> kill(List.of(nodes.get(leader)), random);
            case KILL_ALL -> kill(nodes, random);
            case LOSE_QUORUM -> kill(List.of(nodes.get(anyone), nodes.get((anyone + 1) % nodes.size())), random);
            case PAUSE_SERVER -> pause(nodes.get(random.nextInt(4) == 0 ? follower : leader), random);
            case COMPACT -> compactBehind(links.get(random.nextInt(links.size())));
            default -> throw new IllegalArgumentException(fault + " is no fault of a server");
        }
    }

    private void kill(List<Child> victims, Random random) throws InterruptedException {
        victims.forEach(Child::kill);
        Thread.sleep(random.nextInt(LONGEST_DOWN_MILLIS));
        cluster.restartAll();
    }

    private static void pause(Child node, Random random) throws InterruptedException {
        node.pause();
        Lane.letItLast(random);
        node.resume();
    }

    /** Drops the revisions that a client's watchers would resume from. */
    private void compactBehind(Link link) throws InterruptedException {
        synchronized (link) {
            link.apply(TcpProxy::cut);
            Thread.sleep(1000);
            cluster.compact();
            link.apply(TcpProxy::heal);
        }
    }
}
