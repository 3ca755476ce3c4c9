package io.offkv.autoconfigure;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;
import org.springframework.boot.ssl.SslBundle;

/** Where the store is. A bean of this type replaces {@code offkv.url} and the credential and SSL properties. */
public interface OffkvConnectionDetails extends ConnectionDetails {

    String getUrl();

    default @Nullable String getUsername() {
        return null;
    }

    default @Nullable String getPassword() {
        return null;
    }

    default @Nullable String getToken() {
        return null;
    }

    default @Nullable SslBundle getSslBundle() {
        return null;
    }
}
