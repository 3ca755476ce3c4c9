package io.offkv.store.consul;

import io.offkv.kv.DriverCustomizer;
import org.apache.http.HttpRequest;

/** Adjusts each request to Consul just before it is sent: to name a namespace, say, or to give a token that rotates. */
@FunctionalInterface
public interface ConsulCustomizer extends DriverCustomizer {

    /** Called from many threads, after offkv has set its own headers. Must be quick. */
    void customize(HttpRequest request);
}
