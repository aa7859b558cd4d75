package dev.rowpost.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessTest {
    private static final Map<String, String> ACTIONS = Map.ofEntries(
            Map.entry("counts", "SELECT 1 / count(*) FROM rowpost.queues, (SELECT count(*) FROM rowpost.problems) p"),
            Map.entry("events", "SELECT 1 / count(after) FROM rowpost.events"),
            Map.entry("requeue", "SELECT rowpost.requeue('q')"),
            Map.entry("update", "UPDATE rowpost.events SET status = 'pending' WHERE status = 'failed'"),
            Map.entry("pause", "SELECT rowpost.pause('q'), rowpost.resume('q')"),
            Map.entry("backfill", "SELECT rowpost.backfill('q')"),
            Map.entry("purge", "SELECT rowpost.purge('q')"),
            Map.entry("alter", "SELECT rowpost.alter_queue('q', '2 hours')"),
            Map.entry("drop", "SELECT rowpost.drop_queue('q', true)"),
            Map.entry("emit", "SELECT rowpost.emit('q', 't', 'k', '{}')"),
            Map.entry("claim", "SELECT FROM rowpost._pending_1 FOR UPDATE"),
            Map.entry("grant", "SELECT rowpost.grant_access(current_user::text, 'admin')"),
            Map.entry(
                    "forge",
                    "CREATE TEMP TABLE mine (id int); CREATE TRIGGER x AFTER INSERT ON mine"
                            + " FOR EACH ROW EXECUTE FUNCTION rowpost._capture_1()"),
            Map.entry("capture another's", "SELECT rowpost.capture('q', 't', filter => 'true', replace => true)"));

    @AutoClose
    private final Scene scene = new Scene()
            .run("CREATE TABLE t (id int PRIMARY KEY)", "SELECT rowpost.capture('q', 't')", "INSERT INTO t VALUES (1)");

    private final TestDatabase db = scene.db;

    private String role(String level, @Nullable String queue) {
        String role = TestServer.get().createRole(level);
        db.run("SELECT rowpost.grant_access(?, ?, ?)", role, level, queue);
        return role;
    }

    private List<String> allowed(String role) {
        Session session = db.session(role);
        List<String> allowed = new ArrayList<>();
        ACTIONS.forEach((name, sql) -> {
            try {
                session.run("BEGIN").run(sql);
                allowed.add(name);
            } catch (Session.Failure e) {
                assertThat(e.sqlState()).as(e.getMessage()).isIn("42501", "22012");
            }
            session.run("ROLLBACK");
        });
        return allowed;
    }

    @ParameterizedTest
    @CsvSource({
        "monitor, counts",
        "emitter, emit",
        "worker, counts claim",
        "operator, counts events requeue update pause backfill purge",
        "admin, counts events requeue update pause backfill purge alter drop"
    })
    void eachLevelCanDoItsPartAndNoMore(String level, String actions) {
        String role = role(level, "q");
        assertThat(allowed(role)).containsExactlyInAnyOrder(actions.split(" ", -1));

        db.run("SELECT rowpost.revoke_access(?, ?, 'q')", role, level);
        assertThat(allowed(role)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"emitter, ''", "monitor, counts", "worker, counts", "operator, counts update", "admin, counts update"})
    void accessToOneQueueGivesNothingOfAnother(String level, String actions) {
        db.run("SELECT rowpost.create_queue('other')");

        // An UPDATE that sees no event changes none.
        assertThat(allowed(role(level, "other")).stream().sorted().collect(joining(" ")))
                .isEqualTo(actions);
        assertThat(db.session(role(level.equals("emitter") ? "monitor" : level, "other"))
                        .lines("SELECT queue FROM rowpost.queues"))
                .containsExactly("other");
    }

    @Test
    void publicCanDoNothing() {
        assertThat(allowed(TestServer.get().createRole("nobody"))).isEmpty();
        assertThat(db.lines("SELECT proname FROM pg_proc WHERE pronamespace = 'rowpost'::regnamespace"
                        + " AND has_function_privilege('public', oid, 'EXECUTE')"))
                .isEmpty();
    }

    @Test
    void everyDefinerFunctionPinsItsSearchPath() {
        assertThat(db.lines("SELECT proname FROM pg_proc WHERE pronamespace = 'rowpost'::regnamespace AND prosecdef"
                        + " AND ('search_path=pg_catalog, rowpost, pg_temp' = ANY (proconfig)) IS NOT TRUE"))
                .isEmpty();
    }

    @Test
    void fourRolesCaptureTruncateAndBackfill() throws Exception {
        String tableOwner = role("admin", null);
        String writer = TestServer.get().createRole("writer");
        db.superuser().run("CREATE SCHEMA app AUTHORIZATION " + tableOwner);
        Session owner = db.session(tableOwner)
                .run("CREATE TABLE app.p (id int PRIMARY KEY) PARTITION BY RANGE (id)")
                .run("CREATE TABLE app.p1 PARTITION OF app.p FOR VALUES FROM (0) TO (10); INSERT INTO app.p VALUES (1)")
                .run("GRANT USAGE ON SCHEMA app TO " + writer + "; GRANT INSERT, TRUNCATE ON app.p TO " + writer)
                .run("SELECT rowpost.create_queue('own'), rowpost.capture('own', 'app.p', filter => 'id > 0')")
                .run("SELECT rowpost.backfill('own')");
        db.run("SELECT rowpost.revoke_access(?, 'admin')", tableOwner);
        owner.run("CREATE TABLE app.p2 PARTITION OF app.p DEFAULT");
        MemorySink sink = MemorySink.stream();
        try (SteppedWorker worker = Workers.open(db.pool(role("worker", "own")), "own", sink, Map.of())) {
            worker.drain();
            db.session(writer).run("INSERT INTO app.p VALUES (11)").run("TRUNCATE app.p");
            worker.drain();
            worker.tidy();
        }
        assertThat(sink.lines()).containsExactly("r 1", "c 11", "d 1", "d 11");

        db.run("SELECT rowpost.grant_access(?, 'admin')", tableOwner);
        owner.run("SELECT rowpost.uncapture('own', 'app.p')");
        assertThat(db.text("SELECT has_table_privilege('app.p', 'SELECT, UPDATE')"))
                .isEqualTo("f");
    }

    @Test
    void noUsersCodeRunsAsTheDefiner() {
        db.run("CREATE FUNCTION boom() RETURNS text LANGUAGE plpgsql AS $$ BEGIN RAISE 'ran'; END $$")
                .run("CREATE TYPE e AS ENUM ('a', 'b'); CREATE TABLE u (id e PRIMARY KEY); INSERT INTO u VALUES ('a')")
                .run("CREATE FUNCTION public.hstore(u) RETURNS hstore RETURN boom()::hstore")
                .run(
                        "CREATE FUNCTION to_text(e) RETURNS text RETURN boom(); CREATE CAST (e AS text) WITH FUNCTION to_text")
                .run("SELECT rowpost.purge('q'), rowpost.capture('q', 'u'); SELECT rowpost.backfill('q', 'u')");
        scene.copied();

        assertThat(scene.run("UPDATE u SET id = 'b'", "TRUNCATE u").copied()).isEmpty();
        assertThat(scene.copy.lines()).containsExactlyInAnyOrder("r a", "d a", "d b");
    }
}
