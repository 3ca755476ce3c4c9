package io.offkv.store.memory;

import io.offkv.kv.KvSettings;
import io.offkv.kv.spi.Prefix;
import io.offkv.kv.spi.Store;
import io.offkv.kv.spi.StoreProvider;
import io.offkv.kv.spi.StoreUrl;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Opens {@code mem://}. Credentials and TLS are ignored, so that a test need override only the URL. */
public final class MemoryStoreProvider implements StoreProvider {

    private static final Map<String, MemoryServer> SERVERS = new ConcurrentHashMap<>();

    @Override
    public String name() {
        return "In-memory store";
    }

    @Override
    public List<String> schemes() {
        return List.of("mem");
    }

    @Override
    public List<Driver> drivers() {
        return List.of();
    }

    @Override
    public Store open(KvSettings settings) {
        StoreUrl url = settings.url();
        url.allowOptions();
        MemoryServer server = SERVERS.computeIfAbsent(url.addresses(0).toString(), name -> new MemoryServer());
        return new MemoryStore(server, new Prefix(url.prefix()));
    }
}
