package io.offkv.it.bench;

import io.offkv.it.kit.Cluster;
import io.offkv.it.kit.TestStore;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;

/**
 * A store's own driver, used as well as it can be, with linearizable reads. Paths are full, and all that a call names
 * exists. This is the floor that offkv is measured against.
 */
public interface BareDriver extends AutoCloseable {

    /** Finds {@code ZookeeperDriver}, {@code EtcdDriver} and so on in this package, by their constructor. */
    static BareDriver open(TestStore store, Cluster cluster) throws ReflectiveOperationException {
        String name = store.name().charAt(0) + store.name().substring(1).toLowerCase(Locale.ROOT);
        return Class.forName(BareDriver.class.getPackageName() + "." + name + "Driver")
                .asSubclass(BareDriver.class)
                .getDeclaredConstructor(Cluster.class)
                .newInstance(cluster);
    }

    /** The driver's name, for the report. */
    String name();

    /** Returns the key's version, in whatever form {@link #cas} takes it. */
    long get(String path) throws Exception;

    void set(String path, byte[] value) throws Exception;

    /** A blocking driver runs these on a pool of 16 threads. */
    CompletableFuture<?> getAsync(String path);

    CompletableFuture<?> setAsync(String path, byte[] value);

    /** Must win. */
    void cas(String path, byte[] value, long version) throws Exception;

    /** Sets all the keys in one transaction. */
    void commit(List<String> paths, byte[] value) throws Exception;

    /** Returns the number of children. */
    int children(String path) throws Exception;

    /** Reads the values of the children, which are leaves, and returns their number. */
    int tree(String path) throws Exception;

    /** Erases a leaf. */
    void erase(String path) throws Exception;

    /** The store's raw watch: runs the action on each change under the path. It is in place when this returns. */
    AutoCloseable watch(String path, Runnable onChange) throws Exception;
}
