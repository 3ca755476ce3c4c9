package io.offkv.config;

import java.util.function.Supplier;

/**
 * The newest valid version of a {@code @ConfigurationProperties} type, which may be a record and need not be a bean.
 * Inject {@code Live<PoolProperties>}; in a unit test, pass a lambda.
 */
@FunctionalInterface
public interface Live<T> extends Supplier<T> {

    /** One whole version, which offkv never changes afterwards. Costs a volatile read. */
    @Override
    T get();
}
