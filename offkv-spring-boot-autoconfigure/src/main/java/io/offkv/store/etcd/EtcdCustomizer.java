package io.offkv.store.etcd;

import io.grpc.netty.NettyChannelBuilder;
import io.offkv.kv.DriverCustomizer;

/** Adjusts the gRPC channel of each connection to etcd, after offkv's own settings. */
@FunctionalInterface
public interface EtcdCustomizer extends DriverCustomizer {

    /** Do not turn retries on: a write could then be applied twice. */
    void customize(NettyChannelBuilder channel);
}
