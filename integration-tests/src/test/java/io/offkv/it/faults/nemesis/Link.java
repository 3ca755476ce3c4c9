package io.offkv.it.faults.nemesis;

import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.TcpProxy;
import java.util.List;
import java.util.function.Consumer;

/** One client's way to the store: a proxy for each node that it knows. */
public final class Link implements AutoCloseable {

    private final String client;
    private final Cluster cluster;
    private final List<TcpProxy> proxies;

    public Link(String client, Cluster cluster, List<Integer> nodePorts) {
        this.client = client;
        this.cluster = cluster;
        this.proxies = nodePorts.stream().map(TcpProxy::new).toList();
    }

    public String client() {
        return client;
    }

    public String url(String prefix) {
        return cluster.url(proxies.stream().map(TcpProxy::port).toList(), prefix);
    }

    public void apply(Consumer<TcpProxy> change) {
        proxies.forEach(change);
    }

    public long connectionsSoFar() {
        return proxies.stream().mapToLong(TcpProxy::connectionsSoFar).sum();
    }

    @Override
    public void close() {
        apply(TcpProxy::close);
    }
}
