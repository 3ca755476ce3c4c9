package io.offkv.it.faults.nemesis;

import io.offkv.it.faults.history.Event.Redials;
import io.offkv.it.faults.history.Journal;
import io.offkv.it.kit.TcpProxy;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/** Breaks one client's link. */
public record LinkFaults(List<Link> links, Journal journal) implements Lane {

    @Override
    public List<Fault> faults() {
        return List.of(Fault.CUT_LINK, Fault.BLACK_HOLE, Fault.DROP_REPLIES);
    }

    @Override
    public void inflict(Fault fault, Random random) throws InterruptedException {
        Link link = links.get(random.nextInt(links.size()));
        synchronized (link) {
            long began = System.nanoTime();
            long connections = link.connectionsSoFar();
            link.apply(
                    switch (fault) {
                        case CUT_LINK -> TcpProxy::cut;
                        case BLACK_HOLE -> TcpProxy::blackHole;
                        case DROP_REPLIES -> TcpProxy::dropReplies;
                        default -> throw new IllegalArgumentException(fault + " is no fault of a link");
                    });
            Lane.letItLast(random);
            journal.add(new Redials(
                    link.client(), link.connectionsSoFar() - connections, Duration.ofNanos(System.nanoTime() - began)));
            link.apply(TcpProxy::heal);
        }
    }
}
