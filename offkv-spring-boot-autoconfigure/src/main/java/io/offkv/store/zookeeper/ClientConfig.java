package io.offkv.store.zookeeper;

import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.client.ZKClientConfig;
import org.jspecify.annotations.Nullable;

/** The driver's settings. */
final class ClientConfig extends ZKClientConfig {

    private static final String CONTEXT_SUPPLIER = "zookeeper.ssl.context.supplier.class";
    private static final ThreadLocal<SSLContext> HANDED_OVER = new ThreadLocal<>();

    /** A reply holds a batch of nodes of up to 1 MiB each, or a long list of children. */
    private static final int MAX_REPLY_BYTES = 256 << 20;

    private final @Nullable SSLContext sslContext;

    ClientConfig(@Nullable SSLContext sslContext) {
        this.sslContext = sslContext;
        setProperty(JUTE_MAXBUFFER, Integer.toString(MAX_REPLY_BYTES));
        // Bounds close(), the only blocking call made.
        setProperty(ZOOKEEPER_REQUEST_TIMEOUT, "2000");
        if (System.getProperty("java.security.auth.login.config") == null) {
            // Saves a reverse DNS look-up on each connect.
            setProperty(ENABLE_CLIENT_SASL_KEY, "false");
        }
        if (sslContext != null) {
            setProperty(SECURE_CLIENT, "true");
            setProperty(ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
            setProperty("zookeeper.ssl.hostnameVerification", "true");
            setProperty(CONTEXT_SUPPLIER, ContextSupplier.class.getName());
        }
    }

    /** The driver takes a context only from a class that it names here, and then instantiates on the same thread. */
    @Override
    public String getProperty(String key) {
        if (sslContext != null && key.equals(CONTEXT_SUPPLIER)) {
            HANDED_OVER.set(sslContext);
        }
        return super.getProperty(key);
    }

    /** Public for the driver's reflection. */
    public static final class ContextSupplier implements Supplier<SSLContext> {

        @Override
        public SSLContext get() {
            SSLContext context = HANDED_OVER.get();
            HANDED_OVER.remove();
            return context;
        }
    }
}
