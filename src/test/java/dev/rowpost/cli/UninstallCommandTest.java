package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Session;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class UninstallCommandTest {
    @AutoClose
    private final Shop shop = new Shop();

    @Test
    void refusesWhileAnythingWouldBeLostUnlessForced() {
        shop.insert(1, 2).db.run("""
                CREATE FUNCTION announce() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN rowpost.emit(''q'', ''t'', ''k'', ''{}''); END';
                CREATE VIEW backlog AS SELECT pending FROM rowpost.queues""");

        assertThat(shop.run("uninstall").exited(Exit.FOUND).out())
                .contains("2 undelivered events", "announce() calls rowpost.emit", "public.backlog")
                .hasLineCount(4);
        assertThat(shop.statuses()).containsExactly("pending|2");

        shop.run("uninstall", "--force").succeeded();
        shop.insert(3, 3);
        assertThat(shop.db.number("SELECT count(*) FROM pg_namespace WHERE nspname = 'rowpost'"))
                .isZero();
    }

    @Test
    void refusesToDropTheUsersObjectsInSchemaRowpostUnlessForced() {
        shop.db.run("""
                SELECT rowpost.create_queue('dropped'); SELECT rowpost.drop_queue('dropped');
                CREATE TABLE rowpost.failed_backup AS SELECT * FROM rowpost.events;
                CREATE TABLE rowpost._parked_2024 (id serial PRIMARY KEY);
                CREATE VIEW rowpost.backlog AS SELECT pending FROM rowpost.queues;
                CREATE SEQUENCE rowpost.ticket;
                CREATE TYPE rowpost.mood AS ENUM ('fine');
                CREATE FUNCTION rowpost.retry_all() RETURNS int RETURN 1""");

        assertThat(shop.run("uninstall").exited(Exit.FOUND).out())
                .contains("table rowpost.failed_backup", "table rowpost._parked_2024 ", "view rowpost.backlog")
                .contains("sequence rowpost.ticket", "type rowpost.mood", "function rowpost.retry_all()")
                .hasLineCount(7);
        assertThat(shop.db.number("SELECT count(*) FROM rowpost.failed_backup")).isZero();

        shop.run("uninstall", "--force").succeeded();
    }

    @Test
    void withoutSchemaPublicItRemovesItsOwnHstoreUnlessTheUserHasUsedThat() throws Exception {
        try (TestDatabase db = TestDatabase.empty()) {
            db.superuser().run("DROP SCHEMA public");
            Cli.run("migrate", "--url", db.url()).succeeded();
            db.run("CREATE SCHEMA app; CREATE TABLE app.t (id int PRIMARY KEY, tags rowpost.hstore)");
            db.run("SELECT rowpost.create_queue('q'), rowpost.capture('q', 'app.t')");

            assertThat(Cli.run("uninstall", "--url", db.url())
                            .exited(Exit.FOUND)
                            .out())
                    .contains("app.t.tags")
                    .hasLineCount(2);

            db.run("ALTER TABLE app.t DROP tags");
            Cli.run("uninstall", "--url", db.url()).succeeded();
            assertThat(db.number("SELECT count(*) FROM pg_namespace WHERE nspname = 'rowpost'"))
                    .isZero();
        }
    }

    @Test
    void countsTheEventOfAWriterThatCommitsMeanwhile() {
        Session writer = shop.db.session().run("BEGIN; INSERT INTO products VALUES (1)");
        Cli uninstall = shop.start("uninstall");
        await().pollInterval(Duration.ofMillis(20))
                .until(() -> shop.db.number(
                                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                        > 0);
        writer.run("COMMIT");

        assertThat(uninstall.exited(Exit.FOUND).out()).contains("1 undelivered");
    }

    @Test
    void namesTheGrantsThatOnlyTheTablesOwnerCanRevoke() {
        String app = TestServer.get().createRole("app");
        shop.db.superuser().run("CREATE SCHEMA app AUTHORIZATION " + app);
        shop.db.run("SELECT rowpost.grant_access(?, 'admin')", app);
        Session owner = shop.db
                .session(app)
                .run("CREATE TABLE app.t (id serial PRIMARY KEY); SELECT rowpost.capture_schema('q', 'app')");
        String lent =
                "SELECT has_schema_privilege(?, 'app', 'USAGE'), has_table_privilege(?, 'app.t', 'SELECT, UPDATE'),"
                        + " has_sequence_privilege('" + TestServer.get().owner() + "', 'app.t_id_seq', 'SELECT')";
        assertThat(owner.text(lent, TestServer.get().owner(), TestServer.get().owner()))
                .isEqualTo("t|t|t");
        assertThat(Cli.run("uninstall", "--url", shop.db.url(app)).complaint(Exit.MISTAKE))
                .contains("only the owner");

        shop.run("uninstall")
                .exited(Exit.FOUND)
                .out()
                .lines()
                .filter(line -> line.startsWith("REVOKE"))
                .forEach(owner::run);

        assertThat(owner.text(lent, TestServer.get().owner(), TestServer.get().owner()))
                .isEqualTo("f|f|f");
    }
}
