package io.offkv.store.etcd;

import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvSettings;
import io.offkv.kv.spi.Prefix;
import io.offkv.kv.spi.Store;
import io.offkv.kv.spi.StoreProvider;
import io.offkv.kv.spi.StoreUrl;
import java.util.List;

/** Opens {@code etcd://}. */
public final class EtcdStoreProvider implements StoreProvider {

    @Override
    public String name() {
        return "etcd";
    }

    @Override
    public List<String> schemes() {
        return List.of("etcd");
    }

    @Override
    public List<Driver> drivers() {
        return List.of(
                new Driver("io.etcd.jetcd.api.KVGrpc", "io.etcd:jetcd-core"),
                new Driver("io.grpc.netty.NettyChannelBuilder", "io.grpc:grpc-netty"));
    }

    @Override
    public Store open(KvSettings settings) {
        StoreUrl url = settings.url();
        url.allowOptions("layout");
        if (settings.token() != null) {
            throw new InvalidSettingsException("etcd takes a user name and a password, not a token");
        }
        if ((settings.username() == null) != (settings.password() == null)) {
            throw new InvalidSettingsException("etcd needs both a user name and a password, or neither");
        }
        Layout layout = Layout.named(url.options().getOrDefault("layout", "plain"));
        return new EtcdStore(settings, new Prefix(url.prefix()), layout);
    }
}
