package dev.rowpost.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The target's schema differs from the source's, or the source's moves on. */
class TargetSchemaTest {
    @AutoClose
    private final TestDatabase source = TestDatabase.migrated().run("SELECT rowpost.create_queue('q')");

    @AutoClose
    private final TestDatabase copy = TestDatabase.empty();

    private SteppedWorker capture(String tables, Map<String, ?> options) {
        source.run(tables + "; SELECT rowpost.capture_schema('q', 'public')");
        Map<String, Object> sink = new HashMap<>(Map.of("type", "postgres", "url", copy.url()));
        sink.putAll(options);
        return Workers.open(source, "q", Workers.sink(sink));
    }

    /** There is one error, events have spent no attempt, and its statement lets them through. */
    private void runFix(SteppedWorker worker, String cause) {
        List<String> problems = source.lines("SELECT problem FROM rowpost.problems WHERE severity = 'error'");
        assertThat(problems).singleElement().asString().contains(cause);
        assertThat(source.lines("SELECT status, attempts FROM rowpost.events")).containsOnly("pending|0");
        copy.run(source.text("SELECT fix FROM rowpost.problems WHERE fix_kind = 'sql' AND severity = 'error'"));
        worker.drain();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anEnumValueAndAPartitionAreFollowedOrNamed(boolean createTables) {
        String tables = """
                CREATE TYPE size AS ENUM ('m');
                CREATE TABLE t (id int PRIMARY KEY, sizes size[]) PARTITION BY LIST (id); CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1)""";
        copy.run(tables);
        SteppedWorker worker = capture(tables, Map.of("create_tables", createTables));
        source.run(
                "ALTER TYPE size ADD VALUE 's' BEFORE 'm'; ALTER TYPE size ADD VALUE 'it''s l'; CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2)");
        source.run("INSERT INTO t VALUES (1, '{s}'), (2, '{m}')");
        worker.drain();

        if (!createTables) {
            runFix(worker, "enum public.size lacks a value");
        }
        assertThat(copy.lines("SELECT tableoid::regclass, *, enum_range(NULL::size) FROM t ORDER BY id"))
                .containsExactly("t1|1|{s}|{s,m,\"it's l\"}", "t2|2|{m}|{s,m,\"it's l\"}");
    }

    @Test
    void aKeyThatIgnoresCaseOnlyInTheTargetIsRefused() {
        assumeTrue(
                copy.number("SELECT count(*) FROM pg_collation WHERE collprovider = 'i'") > 1, "the server has no ICU");
        copy.run(
                "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false); CREATE TABLE t (id text COLLATE blind PRIMARY KEY)");
        SteppedWorker worker = capture("CREATE TABLE t (id text PRIMARY KEY)", Map.of());
        source.run("INSERT INTO t VALUES ('a'), ('A')");
        worker.drain();

        runFix(worker, "could become one");
        assertThat(copy.lines("TABLE t")).containsExactlyInAnyOrder("a", "A");
    }

    @Test
    void aCopyMayBePartitionedByAColumnOutsideTheKey() {
        copy.run("""
                CREATE TABLE t (id int, year int) PARTITION BY LIST (year);
                CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1); CREATE TABLE t2 PARTITION OF t DEFAULT""");
        SteppedWorker worker = capture("CREATE TABLE t (id int PRIMARY KEY, year int)", Map.of());
        source.run("INSERT INTO t VALUES (1, 1), (2, 1)");
        worker.drain();
        runFix(worker, "no index on the source's key");

        source.run("UPDATE t SET year = 2 WHERE id = 1; SELECT rowpost.backfill('q')");
        worker.drain();
        assertThat(copy.lines("SELECT * FROM t ORDER BY id")).containsExactly("1|2", "2|1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALTER n TYPE int USING CASE n WHEN 'one' THEN 1 END", "DROP n, ADD n int DEFAULT 1"})
    void aNewTypeThatStoredValuesDontConvertToStopsNothing(String change) {
        SteppedWorker worker = capture("CREATE TABLE t (id int PRIMARY KEY, n text)", Map.of("create_tables", true));
        source.run("INSERT INTO t VALUES (1, 'one')");
        worker.drain();
        source.run("ALTER TABLE t " + change).run("INSERT INTO t VALUES (2, 2)");
        worker.drain();

        assertThat(copy.lines("SELECT id, n + 0 FROM t ORDER BY id")).containsExactly("1|", "2|2");
        assertThat(source.lines("SELECT problem FROM rowpost.problems"))
                .singleElement()
                .asString()
                .contains("needs repair");
    }

    @Test
    void replicaRoleKeepsTriggersAndForeignKeysFromFiringAndNeedsItsGrant() {
        assumeTrue(copy.version() >= 15, "the right can be granted since PostgreSQL 15");
        copy.run("""
                CREATE TABLE t (id int PRIMARY KEY, parent int REFERENCES t ON DELETE CASCADE);
                CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''fired''; END';
                CREATE TRIGGER refuse BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION refuse()""");
        String role = TestServer.get().createRole("replica");
        copy.run("GRANT ALL ON t TO " + role + "; GRANT USAGE ON SCHEMA public TO " + role);
        SteppedWorker worker = capture(
                "CREATE TABLE t (id int PRIMARY KEY, parent int)", Map.of("replica_role", true, "url", copy.url(role)));
        source.run("INSERT INTO t VALUES (1, 99), (2, 1)");

        Throwable refusal = catchThrowable(worker::pass);
        assertThat(refusal).isInstanceOf(ConfigurationException.class);
        copy.superuser().run(refusal.getMessage().replaceFirst(".*run there: ", ""));
        worker.drain();
        source.run("DELETE FROM t WHERE id = 1");
        worker.drain();

        assertThat(copy.lines("TABLE t")).containsExactly("2|1");
    }
}
