package dev.rowpost.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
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

    @Test
    void theViewRunsAsTheWorkerOnceItHasTheGrants() {
        String admin = role("admin");
        String worker = role("worker");
        db.superuser().run("CREATE SCHEMA app AUTHORIZATION " + admin);
        Session owner = db.session(admin)
                .run("SET search_path = app; " + Library.TABLES)
                .run("""
                CREATE FUNCTION reader() RETURNS text STABLE RETURN current_user;
                CREATE VIEW doc AS SELECT id, actors, reader() FROM (%s) films""".formatted(Library.FILM_DOC));
        owner.run("SELECT rowpost.create_queue('q'), rowpost.create_queue('other'), rowpost.capture('other', 'actor')")
                .run("SELECT rowpost.capture_view('q', 'doc', '{id}')")
                .run("SELECT rowpost.uncapture('other', 'actor'); UPDATE actor SET name = 'Al' WHERE id = 1");
        Session monitor = db.session(role("monitor"));

        MemorySink sink = MemorySink.copy();
        try (SteppedWorker stepped = Workers.open(db.dataSource(worker), "q", sink, Map.of())) {
            stepped.drain();
            assertThat(monitor.lines("SELECT problem FROM rowpost.problems"))
                    .anyMatch(problem -> problem.contains("changes wait: permission denied"));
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
        assertThat(
                        db.lines(
                                "SELECT relname FROM pg_class WHERE relnamespace = 'app'::regnamespace AND has_table_privilege(oid, 'SELECT, UPDATE')"))
                .isEmpty();
    }
}
