package io.offkv.store.postgres;

import io.offkv.kv.DriverCustomizer;
import java.util.Properties;

/** Adjusts pgjdbc's connection properties. It is called for each new connection, so it can give a fresh password. */
@FunctionalInterface
public interface PostgresCustomizer extends DriverCustomizer {

    void customize(Properties properties);
}
