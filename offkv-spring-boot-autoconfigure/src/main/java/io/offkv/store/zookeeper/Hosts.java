package io.offkv.store.zookeeper;

import java.net.InetSocketAddress;
import java.util.Collection;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.StaticHostProvider;

/** The driver's own rotation through the servers, with a shorter rest between rounds so that a blip stays short. */
final class Hosts implements HostProvider {

    private static final long REST_MILLIS = 200;

    private final HostProvider rotation;

    Hosts(String connectString) {
        rotation = new StaticHostProvider(new ConnectStringParser(connectString).getServerAddresses());
    }

    @Override
    public int size() {
        return rotation.size();
    }

    @Override
    public InetSocketAddress next(long spinDelay) {
        return rotation.next(Math.min(spinDelay, REST_MILLIS));
    }

    @Override
    public void onConnected() {
        rotation.onConnected();
    }

    /** The list never changes. Answering "move" is the public way to make the driver leave a silent server. */
    @Override
    public boolean updateServerList(Collection<InetSocketAddress> servers, InetSocketAddress current) {
        return size() > 1;
    }
}
