package io.offkv.it.postgres;

import io.offkv.it.kit.Ports;
import io.offkv.it.kit.PostgresCluster;
import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TcpProxy;
import io.offkv.it.kit.TestStore;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;

/** An empty database of one test's own, with the clients and sessions that the test opens on it. */
final class Database implements AutoCloseable {

    final PostgresCluster server;
    final String name = uniqueName();

    private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
    private final Sql owner;

    Database() {
        this((PostgresCluster) TestStore.POSTGRES.shared());
    }

    Database(PostgresCluster server) {
        this.server = server;
        server.createDatabase(name);
        owner = session();
    }

    static String uniqueName() {
        return "t" + UUID.randomUUID().toString().substring(0, 8);
    }

    String url() {
        return url(PostgresCluster.USER, server.port());
    }

    String url(String user, int port) {
        return "postgresql://" + user + "@" + Ports.LOOPBACK + ":" + port + "/" + name;
    }

    KvSettings settings() {
        return KvSettings.of(url()).withTimeout(Duration.ofSeconds(30));
    }

    KvClient client() {
        return client(settings());
    }

    KvClient client(KvSettings settings) {
        return closeLater(KvClient.open(settings));
    }

    /** A client whose link the test can break. */
    KvClient client(TcpProxy link, Duration sessionTtl) {
        return client(KvSettings.of(url(PostgresCluster.USER, link.port())).withSessionTtl(sessionTtl));
    }

    TcpProxy link() {
        return closeLater(new TcpProxy(server.port()));
    }

    /** Runs SQL as the owner, and returns the first column. */
    List<String> sql(String sql) {
        return owner.run(sql);
    }

    long count(String from) {
        return Long.parseLong(sql("select count(*) from " + from).get(0));
    }

    /** The clients' connections that meet the condition. */
    long connections(String condition) {
        return count(
                "pg_stat_activity where datname = current_database() and application_name = 'offkv' and " + condition);
    }

    /** Runs the real psql as the owner. */
    String psql(String... arguments) {
        return tool(
                "psql",
                Stream.concat(Stream.of("-XAtq", "-v", "ON_ERROR_STOP=1"), Stream.of(arguments))
                        .toArray(String[]::new));
    }

    String tool(String program, String... arguments) {
        return server.run(
                program,
                Stream.concat(Stream.of("-d", url() + "?client_encoding=UTF8"), Stream.of(arguments))
                        .toArray(String[]::new));
    }

    Sql session() {
        try {
            return new Sql(closeLater(server.connect(PostgresCluster.USER, name)));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** An operator's transaction that has written a key and so holds the write lock. */
    Sql openTransaction() {
        Sql operator = session();
        operator.run("begin");
        operator.run("select offkv.put('/by-hand', 'x')");
        return operator;
    }

    static Recorder record(KvClient kv, String key) {
        Recorder recorder = new Recorder();
        kv.watch(key, recorder).started().join();
        return recorder;
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    @Override
    public void close() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    record Sql(Connection connection) {

        List<String> run(String sql) {
            try (Statement statement = connection.createStatement()) {
                List<String> column = new ArrayList<>();
                if (statement.execute(sql)) {
                    ResultSet rows = statement.getResultSet();
                    while (rows.next()) {
                        column.add(rows.getString(1));
                    }
                }
                return column;
            } catch (SQLException e) {
                throw new IllegalStateException(e.getMessage(), e);
            }
        }
    }
}
