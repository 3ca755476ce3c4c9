package io.offkv.store.consul;

import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvSettings;
import io.offkv.kv.spi.Store;
import io.offkv.kv.spi.StoreProvider;
import java.util.List;

/** Opens Consul. */
public final class ConsulStoreProvider implements StoreProvider {

    @Override
    public String name() {
        return "Consul";
    }

    @Override
    public List<String> schemes() {
        return List.of("consul");
    }

    @Override
    public List<Driver> drivers() {
        return List.of(
                new Driver("com.ecwid.consul.v1.ConsulRawClient", "com.ecwid.consul:consul-api"),
                new Driver("org.apache.http.client.HttpClient", "org.apache.httpcomponents:httpclient"));
    }

    @Override
    public Store open(KvSettings settings) {
        settings.url().allowOptions();
        if (settings.username() != null || settings.password() != null) {
            throw new InvalidSettingsException(
                    "Consul has no user names or passwords. Give an ACL token, as ?token= or offkv.token");
        }
        String token = settings.token();
        if (token != null && (token.isEmpty() || token.chars().anyMatch(c -> c <= ' ' || c > '~'))) {
            throw new InvalidSettingsException(
                    "The Consul token is empty, or has a space, a line break or a character outside ASCII");
        }
        return new ConsulStore(settings, new Layout(settings.url().prefix()));
    }
}
