package io.offkv.autoconfigure;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The connection to the store.
 *
 * @param enabled Whether offkv is on.
 * @param url The store, as in zk://host:2181/prefix, etcd://host:2379, consul://host:8500,
 *     postgresql://user@host:5432/database or mem://name.
 * @param timeout Deadline of each call to the store, and of connecting at start-up.
 * @param sessionTtl How long leadership, locks and the registration outlive an instance that has gone silent.
 * @param username User for ZooKeeper, etcd or PostgreSQL. Wins over the one in the URL.
 * @param password Password for ZooKeeper, etcd or PostgreSQL. Wins over the one in the URL.
 * @param token ACL token for Consul. Wins over the one in the URL.
 */
@ConfigurationProperties("offkv")
record OffkvProperties(
        @DefaultValue("true") boolean enabled,
        @Nullable String url,
        @DefaultValue("10s") Duration timeout,
        @DefaultValue("10s") Duration sessionTtl,
        @Nullable String username,
        @Nullable String password,
        @Nullable String token,
        @DefaultValue Ssl ssl) {

    /**
     * TLS.
     *
     * @param bundle Name of the SSL bundle to connect with. Setting it turns TLS on.
     */
    record Ssl(@Nullable String bundle) {}

    @Override
    public String toString() {
        return "OffkvProperties";
    }
}
