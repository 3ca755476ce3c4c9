package io.offkv.kv.spi;

import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvSettings;
import java.util.List;
import java.util.ServiceLoader;

/** Found through {@link ServiceLoader}. The class must load without its driver. */
public interface StoreProvider {

    /** A class that the store cannot do without, and the Maven group and artifact that hold it. */
    record Driver(String className, String artifact) {}

    /** As people write it, such as "ZooKeeper". */
    String name();

    /** In lower case, the usual one first. */
    List<String> schemes();

    List<Driver> drivers();

    /**
     * Does not wait for the network. Throws {@link InvalidSettingsException} for an option or credential that this
     * store cannot honour, so that none is silently ignored.
     */
    Store open(KvSettings settings);
}
