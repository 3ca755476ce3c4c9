package io.offkv.it.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.offkv.it.kit.Recorder;
import io.offkv.it.kit.TcpProxy;
import io.offkv.kv.InvalidSettingsException;
import io.offkv.kv.KvClient;
import io.offkv.kv.KvSettings;
import io.offkv.kv.PermissionDeniedException;
import io.offkv.store.postgres.PostgresCustomizer;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresSchemaTest extends DatabaseFixture {

    @Test
    void twentyInstancesCreateItAtOnce() {
        List<Long> versions = atOnce(20, number -> db.client().put("/started/" + number, "x"));

        assertThat(versions).doesNotHaveDuplicates();
        assertThat(db.client().children("/started")).hasSize(20);
        assertThat(db.sql("select version from offkv.schema_version")).containsExactly("1");
        assertThat(db.sql("select extname from pg_extension")).containsExactly("plpgsql");
        assertThat(
                        db.sql(
                                "select distinct relnamespace::regnamespace from pg_class where relkind in ('r', 'v') and relowner = 'app'::regrole"))
                .containsExactly("offkv");
    }

    @Test
    void aNewerOneIsRefusedAndLeftAlone() {
        db.client().put("/a", "x");
        db.sql("update offkv.schema_version set version = 2");

        assertThatThrownBy(db::client)
                .isInstanceOf(InvalidSettingsException.class)
                .hasMessageContainingAll("version 2", "Upgrade");
        assertThat(db.sql("select value from offkv.keys")).containsExactly("x");
    }

    @Test
    void aDbaCanApplyItForARoleThatMayNotCreateIt() throws IOException {
        String role = newRole();
        KvSettings settings = db.settings().withUsername(role);
        assertThatThrownBy(() -> db.client(settings))
                .isInstanceOf(PermissionDeniedException.class)
                .hasMessageContaining("schema.sql");

        try (InputStream script = PostgresCustomizer.class.getResourceAsStream("schema.sql")) {
            db.psql(
                    "-f",
                    db.server
                            .write(role + ".sql", new String(script.readAllBytes(), UTF_8))
                            .toString());
        }
        db.sql("grant usage on schema offkv to %1$s; grant select on all tables in schema offkv to %1$s;"
                        .formatted(role)
                + "grant execute on all functions in schema offkv to " + role);

        db.client(settings).put("/a", "x");
        assertThat(db.sql("select value from offkv.keys")).containsExactly("x");
    }

    @Test
    void anEmptySchemaOfItsOwnIsAllThatARoleNeeds() {
        String role = newRole();
        db.server.administer(db.name, "create schema offkv authorization " + role);

        KvClient kv = db.client(db.settings().withUsername(role));

        assertThat(kv.put("/a", "x")).isEqualTo(kv.get("/a").version());
    }

    @Test
    void aDatabaseThatCannotHoldEveryKeyIsRefused() {
        String latin = Database.uniqueName();
        db.server.administer(
                "postgres", "create database " + latin + " owner app template template0 encoding 'LATIN1'");

        assertThatThrownBy(() -> KvClient.open(db.url().replace(db.name, latin)))
                .isInstanceOf(InvalidSettingsException.class)
                .hasMessageContainingAll("UTF8", "LATIN1");
    }

    /** The link is held back meanwhile, so that the client can neither see a step in between nor deadlock with one. */
    @ParameterizedTest
    @ValueSource(ints = {0, 5})
    void aWatchFollowsARestoreFromADump(int writesSince) {
        TcpProxy link = db.link();
        KvClient kv = db.client(link, Duration.ofSeconds(10));
        kv.put("/w/a", "old");
        String dump = db.server.data().resolveSibling(db.name + ".dump").toString();
        db.tool("pg_dump", "--format=custom", "--schema=offkv", "--file=" + dump);
        Recorder recorder = Database.record(kv, "/w");
        kv.set("/w/a", "new");
        kv.set("/w/b", "new");
        recorder.awaitState(Map.of("/w", "", "/w/a", "new", "/w/b", "new"));

        link.blackHole();
        db.tool("pg_restore", "--clean", "--single-transaction", dump);
        for (int i = 0; i < writesSince; i++) {
            db.sql("select offkv.put('/elsewhere', 'takes the revision past the old one')");
        }
        link.heal();

        recorder.awaitState(Map.of("/w", "", "/w/a", "old"));
        kv.set("/w/a", "newer");
        recorder.awaitState(Map.of("/w", "", "/w/a", "newer"));
    }

    @Test
    void aDroppedSchemaIsCreatedAgain() {
        TcpProxy link = db.link();
        KvClient kv = db.client(link, Duration.ofSeconds(10));
        kv.put("/a", "x");

        link.blackHole();
        db.psql("-c", "drop schema offkv cascade");
        link.heal();

        kv.put("/b", "y");
        assertThat(kv.children("/")).containsExactly("/b");
    }

    @Test
    void aDatabaseThatPublishesAllTablesWorks() {
        db.server.administer(db.name, "create publication everything for all tables");
        KvClient kv = db.client();

        long version = kv.createLeased("/a", "x");

        assertThat(db.sql("select offkv.compact(" + version + ")")).containsExactly("" + version);
    }

    private String newRole() {
        String role = Database.uniqueName();
        db.server.administer("postgres", "create role " + role + " login");
        return role;
    }
}
