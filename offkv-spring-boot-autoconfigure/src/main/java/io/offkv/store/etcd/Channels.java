package io.offkv.store.etcd;

import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.offkv.kv.ClientClosedException;
import io.offkv.kv.KvSettings;
import io.offkv.kv.spi.StoreUrl;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;

/** Makes the gRPC channels of one event thread, and ends those that are left. */
final class Channels {

    private final KvSettings settings;
    private final EventThread thread;
    private final List<ManagedChannel> live = new ArrayList<>();
    private boolean closed;

    Channels(KvSettings settings, EventThread thread) {
        this.settings = settings;
        this.thread = thread;
    }

    /** A channel to one IP address of a host. A certificate must be for the host. */
    ManagedChannel open(StoreUrl.Address address, InetAddress ip) {
        NettyChannelBuilder builder = NettyChannelBuilder.forAddress(new InetSocketAddress(ip, address.port()))
                .overrideAuthority(address.toString())
                .eventLoopGroup(thread.loop())
                .channelType(NioSocketChannel.class)
                .directExecutor()
                .offloadExecutor(thread)
                .disableRetry()
                // The events of one revision come as one message, however large the subtree that it erased.
                .maxInboundMessageSize(Integer.MAX_VALUE);
        SSLContext tls = settings.sslContext();
        if (tls == null) {
            builder.usePlaintext();
        } else {
            builder.sslContext(forHttp2(tls));
        }
        settings.customizers(EtcdCustomizer.class).forEach(customizer -> customizer.customize(builder));
        return track(builder);
    }

    private synchronized ManagedChannel track(NettyChannelBuilder builder) {
        if (closed) {
            throw new ClientClosedException();
        }
        live.removeIf(ManagedChannel::isTerminated);
        ManagedChannel channel = builder.build();
        live.add(channel);
        // Connects now, while this thread goes on to load the classes of the first request.
        channel.getState(true);
        return channel;
    }

    private static SslContext forHttp2(SSLContext tls) {
        ApplicationProtocolConfig http2 = new ApplicationProtocolConfig(
                ApplicationProtocolConfig.Protocol.ALPN,
                ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
                ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
                ApplicationProtocolNames.HTTP_2);
        return new JdkSslContext(
                tls, true, null, IdentityCipherSuiteFilter.INSTANCE, http2, ClientAuth.NONE, null, false);
    }

    /** Waits a moment, since a channel needs its event thread in order to end. */
    void close() {
        List<ManagedChannel> left;
        synchronized (this) {
            closed = true;
            left = List.copyOf(live);
        }
        left.forEach(ManagedChannel::shutdownNow);
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
        try {
            for (ManagedChannel channel : left) {
                channel.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
