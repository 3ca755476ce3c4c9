package io.offkv.it.kit;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The stores that tests run on. */
public enum TestStore {
    MEMORY(size -> {
        throw new UnsupportedOperationException("mem:// has no server");
    }),
    ZOOKEEPER(ZooKeeperCluster::start),
    ETCD(EtcdCluster::start),
    CONSUL(ConsulCluster::start),
    POSTGRES(PostgresCluster::start);

    private static final Map<TestStore, Cluster> SHARED = new ConcurrentHashMap<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> SHARED.values().forEach(Cluster::close)));
    }

    @SuppressWarnings("ImmutableEnumChecker")
    private final IntFunction<Cluster> starter;

    TestStore(IntFunction<Cluster> starter) {
        this.starter = starter;
    }

    /** For {@code @MethodSource}: every store, or those that {@code -Dstores=etcd,consul} names. */
    public static List<TestStore> all() {
        String chosen = System.getProperty("stores", "").toUpperCase(Locale.ROOT);
        return Stream.of(values())
                .filter(store -> chosen.isEmpty() || chosen.contains(store.name()))
                .toList();
    }

    /** As {@link #all()}, without {@code mem://}. */
    public static List<TestStore> real() {
        return all().stream().filter(store -> store != MEMORY).toList();
    }

    public static String freshPrefix() {
        return "/t" + UUID.randomUUID().toString().substring(0, 13);
    }

    /** Servers of the caller's own, to kill and pause. PostgreSQL is always one node. */
    public Cluster start(int size) {
        return starter.apply(size);
    }

    /** One node, for many clients. Consul limits the connections from one address, and here all have the same. */
    public Cluster startForACrowd() {
        if (this != CONSUL) {
            return start(1);
        }
        Cluster consul = new ConsulCluster(1, Map.of("limits", Map.of("http_max_conns_per_client", 10_000)));
        consul.awaitReady();
        return consul;
    }

    /** One server for all the tests in this JVM. Do not disturb it: cut a {@link TcpProxy} instead. */
    public synchronized Cluster shared() {
        if (!SHARED.containsKey(this)) {
            SHARED.put(this, start(1));
        }
        return SHARED.get(this);
    }

    /** An empty tree on the shared server. */
    public String freshUrl() {
        return this == MEMORY ? "mem:/" + freshPrefix() : shared().url(freshPrefix());
    }
}
