package dev.rowpost.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.move.Uninstall;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ViewAccessTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated();

    private String role(String level) {
        String role = TestServer.get().createRole(level);
        db.run("SELECT rowpost.grant_access(?, ?)", role, level);
        return role;
    }

    /** A session of an admin who owns the tables, in a schema that Rowpost's owner may not use. */
    private Session ownerOfTables() {
        String admin = role("admin");
        db.superuser().run("CREATE SCHEMA app AUTHORIZATION " + admin);
        return db.session(admin).run("SET search_path = app; " + Library.TABLES);
    }

    private List<String> tablesThatRowpostMayUse() {
        return db.lines(
                "SELECT relname FROM pg_class WHERE relnamespace = 'app'::regnamespace AND has_table_privilege(oid, 'SELECT, UPDATE')");
    }

    @Test
    void aTableThatLeavesTheViewGetsItsGrantsBack() {
        Session owner = ownerOfTables().run("SELECT rowpost.create_queue('q'), rowpost.capture('q', 'actor')");
        String capture = "; SELECT rowpost.capture_view('q', 'doc', '{id}')";
        owner.run("CREATE VIEW doc AS " + Library.FILM_DOC + capture);
        assertThat(tablesThatRowpostMayUse()).containsExactlyInAnyOrder("film", "language", "role", "actor");

        owner.run("DROP VIEW doc; CREATE VIEW doc AS SELECT id, title FROM film" + capture);
        assertThat(tablesThatRowpostMayUse()).containsExactlyInAnyOrder("film", "actor");
    }

    @Test
    void uninstallNamesTheGrantsThatAViewNeeded() throws SQLException {
        Session owner = ownerOfTables()
                .run("CREATE VIEW doc AS " + Library.FILM_DOC)
                .run("SELECT rowpost.create_queue('q'), rowpost.capture_view('q', 'doc', '{id}')");

        try (SqlSession session = SqlSession.open(db.dataSource())) {
            Uninstall.run(session, false).revokes().forEach(owner::run);
        }
        assertThat(tablesThatRowpostMayUse()).isEmpty();
        assertThat(db.text("SELECT has_schema_privilege('app', 'USAGE')")).isEqualTo("f");
    }

    @Test
    void theViewRunsAsTheWorkerOnceItHasTheGrants() {
        String worker = role("worker");
        Session owner = ownerOfTables().run("""
                CREATE FUNCTION reader() RETURNS text STABLE RETURN current_user;
                CREATE VIEW doc AS SELECT id, actors, reader() FROM (%s) films""".formatted(Library.FILM_DOC));
        owner.run("SELECT rowpost.create_queue('q'), rowpost.create_queue('other'), rowpost.capture('other', 'actor')")
                .run("SELECT rowpost.capture_view('q', 'doc', '{id}')")
                .run("SELECT rowpost.uncapture('other', 'actor'); UPDATE actor SET name = 'Al' WHERE id = 1");
        Session monitor = db.session(role("monitor"));

        MemorySink sink = MemorySink.copy();
        try (SteppedWorker stepped = Workers.open(db.pool(worker), "q", sink, Map.of())) {
            stepped.drain();
            assertThat(
                            monitor.lines(
                                    "SELECT fix_kind, fix FROM rowpost.problems WHERE problem LIKE '%changes wait: permission denied%'"))
                    .isNotEmpty()
                    .allMatch(fix -> fix.startsWith("sql|SELECT rowpost.capture_view("));
            assertThat(monitor.text("SELECT pending || ' ' || failed FROM rowpost.queues WHERE queue = 'q'"))
                    .isEqualTo("1 0");
            owner.run(monitor.text("SELECT fix FROM rowpost.problems WHERE problem LIKE 'the worker role%'"));
            stepped.drain();
            assertThat(sink.rows()).containsExactly("1 Al,Bob " + worker);

            owner.run("TRUNCATE actor CASCADE; SELECT rowpost.backfill('q')");
            stepped.drain();
            stepped.tidy();
        }
        assertThat(sink.rows()).containsExactly("1 null " + worker, "2 null " + worker, "3 null " + worker);
        assertThat(monitor.lines("TABLE rowpost.problems")).isEmpty();
        assertThat(monitor.number("SELECT count(*) FROM rowpost.links")).isEqualTo(4);

        owner.run("SELECT rowpost.uncapture('q', 'doc')");
        assertThat(tablesThatRowpostMayUse()).isEmpty();
    }
}
