package io.offkv.store.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvSettings;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Prefix;
import io.offkv.kv.spi.StoreUrl;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;

/** The settings, checked and split into offkv's own and the driver's. */
final class Options {

    private static final int DEFAULT_PORT = 5432;

    /** Each names a class that may read options of its own. */
    private static final List<String> PLUG_INS =
            List.of("socketFactory", "sslfactory", "authenticationPluginClassName");

    /** Each would weaken an SSLContext, or be ignored beside it. */
    private static final List<String> OTHER_TLS = List.of(
            "sslfactory", "sslhostnameverifier", "sslcert", "sslkey", "sslrootcert", "sslpassword", "gssEncMode");

    final List<StoreUrl.Address> addresses;
    final Prefix prefix;
    final Duration timeout;
    final @Nullable SSLContext sslContext;

    private final Map<String, String> given;
    private final String database;
    private final Properties driver = new Properties();
    private final List<PostgresCustomizer> customizers;

    Options(KvSettings settings) {
        StoreUrl url = settings.url();
        given = url.options();
        addresses = url.addresses(DEFAULT_PORT);
        prefix = new Prefix(StoreUrl.prefixOf(given.getOrDefault("prefix", "")));
        timeout = settings.timeout();
        sslContext = settings.sslContext();
        customizers = settings.customizers(PostgresCustomizer.class);
        if (url.path().lastIndexOf('/') != 0) {
            throw invalid("must have the database as its whole path, as in postgresql://host/database?prefix=/p");
        }
        database = url.path().substring(1);
        if (settings.token() != null) {
            throw new InvalidSettingsException("PostgreSQL takes a user and a password, and no token");
        }
        allowOnly("listen", "true", "false");
        allowOnly("targetServerType", "primary", "master");
        allowOnly("preferQueryMode", "extended", "extendedForPrepared", "extendedCacheEverything");
        allowOnly("sslmode", "disable", "allow", "prefer", "require", "verify-ca", "verify-full");
        allowOnly("replication");

        driver.setProperty("ApplicationName", "offkv");
        driver.setProperty("prepareThreshold", "1");
        driver.setProperty("assumeMinServerVersion", "13");
        driver.setProperty("tcpKeepAlive", "true");
        // Or else the app's pool, through DriverManager's timeout, makes the driver start a thread for each connect.
        driver.setProperty("loginTimeout", "0");
        given.forEach(this::passThrough);
        if (settings.username() != null) {
            driver.setProperty("user", settings.username());
        }
        if (settings.password() != null) {
            driver.setProperty("password", settings.password());
        }
        if (sslContext != null) {
            demandTls();
        }
    }

    /** A pooler may hand a listening connection to another app, whose driver would pile up the notifications. */
    boolean listens(boolean behindPooler) {
        String choice = given.get("listen");
        return choice == null ? !behindPooler : Boolean.parseBoolean(choice);
    }

    /** Holds no option, since the driver logs it. */
    String jdbcUrl(StoreUrl.Address address) {
        return "jdbc:postgresql://" + address + "/" + URLEncoder.encode(database, UTF_8);
    }

    Properties forNewConnection() {
        Properties properties = new Properties();
        properties.putAll(driver);
        try {
            customizers.forEach(customizer -> customizer.customize(properties));
        } catch (RuntimeException e) {
            throw new StoreUnavailableException(
                    "a PostgresCustomizer threw " + e.getClass().getName(), e);
        }
        return properties;
    }

    private void passThrough(String name, String value) {
        if (Stream.of("prefix", "listen", "targetServerType").anyMatch(name::equalsIgnoreCase)) {
            return;
        }
        for (PGProperty known : PGProperty.values()) {
            if (known.getName().equalsIgnoreCase(name)) {
                known.set(driver, value);
                return;
            }
        }
        if (PLUG_INS.stream().noneMatch(given::containsKey)) {
            throw invalid("has the option \"" + name + "\", which is not prefix, listen or one of pgjdbc's");
        }
        driver.setProperty(name, value);
    }

    private void demandTls() {
        for (String name : OTHER_TLS) {
            if (given.containsKey(name)) {
                throw invalid("cannot have the option \"" + name + "\" beside an SSL bundle or SSLContext");
            }
        }
        allowOnly("sslmode", "verify-full");
        allowOnly("ssl", "true");
        driver.setProperty("sslmode", "verify-full");
        driver.setProperty("gssEncMode", "disable");
    }

    private void allowOnly(String name, String... values) {
        String value = given.get(name);
        if (value != null && Arrays.stream(values).noneMatch(value::equalsIgnoreCase)) {
            throw invalid(
                    values.length == 0
                            ? "cannot have the option \"" + name + "\""
                            : "can have \"" + name + "\" only as " + String.join(" or ", values)
                                    + " with these settings");
        }
    }

    private static InvalidSettingsException invalid(String fault) {
        return new InvalidSettingsException("The store's URL " + fault);
    }
}
