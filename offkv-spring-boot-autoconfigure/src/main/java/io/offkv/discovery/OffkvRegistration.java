package io.offkv.discovery;

import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntSupplier;
import org.springframework.cloud.client.serviceregistry.Registration;

/** This app as its callers see it. */
public final class OffkvRegistration implements Registration {

    private final String name;
    private final String id;
    private final String host;
    private final IntSupplier port;
    private final boolean secure;
    private final Map<String, String> metadata;

    /** The port is asked for each time, since a server has one only once it listens. Below 1 means none. */
    public OffkvRegistration(
            String name, String id, String host, IntSupplier port, boolean secure, Map<String, String> metadata) {
        this.name = name;
        this.id = id;
        this.host = host;
        this.port = port;
        this.secure = secure;
        this.metadata = new LinkedHashMap<>(metadata);
    }

    @Override
    public String getServiceId() {
        return name;
    }

    @Override
    public String getInstanceId() {
        return id;
    }

    @Override
    public String getHost() {
        return host;
    }

    @Override
    public int getPort() {
        return port.getAsInt();
    }

    @Override
    public boolean isSecure() {
        return secure;
    }

    @Override
    public URI getUri() {
        return URI.create((secure ? "https://" : "http://") + Addresses.host(host) + ":" + getPort());
    }

    /** May be added to while the app starts. */
    @Override
    public Map<String, String> getMetadata() {
        return metadata;
    }

    @Override
    public String toString() {
        return name + "/" + id;
    }
}
