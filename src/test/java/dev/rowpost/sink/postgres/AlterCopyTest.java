package dev.rowpost.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.CopyIds;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the sink tells a repair, what it leaves alone in the target, and how it waits. */
class AlterCopyTest extends Migrations {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, a text, b text)";
    private static final String ROW = "INSERT INTO t VALUES (1, 'a', 'b')";

    private void start(String ddl, String rows) {
        start(Made.BY_DUMP, true, ddl, rows);
    }

    private List<String> failures() {
        return source.lines("SELECT last_error FROM rowpost.events WHERE status = 'failed'");
    }

    @Test
    void itReturnsTrueOnlyIfNoRowNeedsToBeRead() {
        start(TABLE, ROW);
        for (String change : List.of("RENAME a TO c", "ADD d int", "DROP d", "RENAME c TO e")) {
            source.run("ALTER TABLE t " + change);
            assertThat(alterCopy()).as(change).isTrue();
            sink = newSink(true);
            assertThat(alterCopy()).as(change + ", for another worker").isTrue();
        }
        assertThat(copy.lines("SELECT id, e, b, d FROM t")).containsExactly("1|a|b|");

        source.run("ALTER TABLE t ADD d int");
        assertThat(alterCopy()).as("a name came back").isFalse();
        source.run("ALTER TABLE t RENAME e TO x; ALTER TABLE t RENAME b TO e; ALTER TABLE t RENAME x TO b");
        assertThat(alterCopy()).as("names were swapped").isFalse();
        source.run("ALTER TABLE t ADD f int");
        assertThat(alterCopy()).isTrue();
        copy.run("ALTER TABLE t ADD g int");
        source.run("ALTER TABLE t RENAME f TO g");
        assertThat(alterCopy()).as("it has both names").isFalse();
    }

    @Test
    void aWorkerWithAnOlderCatalogUndoesNothing() {
        start(Made.BY_ROWPOST, true, TABLE, ROW);
        QueueStore store = store();
        Table older = store.catalog().tables().get(0);
        source.run("ALTER TABLE t RENAME a TO c; ALTER TABLE t ALTER b TYPE int USING 1");
        alterCopy();

        assertThatThrownBy(() -> newSink(true).alterCopy(older, store)).hasMessageContaining("altered again");
        assertThat(typeOf("b")).isEqualTo("integer");
        assertThat(copy.text("SELECT to_jsonb(t) -> 'a' IS NULL AND c = 'a' FROM t"))
                .isEqualTo("t");
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void aDefaultReachesTheOldRowsWithoutWritingThem(boolean byEvent) {
        start(TABLE, ROW);
        String version = copy.text("SELECT concat(xmin, ctid) FROM t");
        source.run("ALTER TABLE t ADD c text DEFAULT 'first'; ALTER TABLE t ALTER c SET DEFAULT 'later'");
        if (byEvent) {
            source.run("SELECT rowpost.alter_queue('q', repair => 'off'); INSERT INTO t VALUES (2)");
            worker.drain();
        } else {
            settle();
        }

        assertEqual();
        assertThat(copy.lines("SELECT concat(xmin, ctid), c FROM t WHERE id = 1"))
                .containsExactly(version + "|first");
    }

    @Test
    void aDefaultIsInNoMessageAndIsReadOnlyForACapturedColumn() {
        start(TABLE, ROW);
        source.run("SELECT rowpost.capture('q', 't', except_columns => '{b}', replace => true)")
                .run("ALTER TABLE t ADD hidden text DEFAULT 'private'");
        store();
        assertThat(source.text("SELECT rowpost._source_default('q', 'app', 't', 'hidden') IS NULL"))
                .isEqualTo("t");

        source.run("SELECT rowpost.capture('q', 't', replace => true)");
        copy.run("CREATE TABLE blocks_new_types (r t)");
        source.run("ALTER TABLE t ALTER id TYPE bigint");
        assertThatThrownBy(this::alterCopy)
                .hasMessageContaining("ADD \"hidden\" text")
                .hasMessageNotContaining("private")
                .hasNoCause();
    }

    @Test
    void aPersonsTypesAndConstraintsStay() {
        start(
                "CREATE TABLE t (id int PRIMARY KEY, a int, b numeric(4,1), c text, d bigint, e text)",
                "INSERT INTO t VALUES (1, 1, 1, 'c', 1, 'e')");
        copy.run("""
                ALTER TABLE t ALTER a TYPE numeric, ALTER b TYPE numeric(6,1), ALTER c TYPE varchar(3), ALTER e SET NOT NULL,
                    ADD CONSTRAINT mine CHECK (a > 0)""");
        source.run("ALTER TABLE t ALTER a TYPE bigint, ALTER b TYPE numeric(6,2), ALTER d TYPE int");
        settle();
        assertThat(List.of(typeOf("a"), typeOf("b"), typeOf("c"), typeOf("d")))
                .containsExactly("numeric", "numeric(6,2)", "character varying(3)", "bigint");

        source.run(
                "INSERT INTO t VALUES (2, 1, 1, 'too long', 1, 'e'), (3, -1, 1, 'c', 1, 'e'), (4, 1, 1, 'c', 1, NULL)");
        worker.drain();
        assertThat(copy.lines("SELECT c FROM t ORDER BY id")).containsExactly("c", "too long");
        assertThat(failures())
                .hasSize(2)
                .anyMatch(error -> error.contains("\"mine\""))
                .anyMatch(error -> error.contains("not-null"));
    }

    @Test
    void rowsThatOnlyTheCopyHasKeepTheirValues() {
        start("""
                CREATE TABLE t (id int PRIMARY KEY, n text, price numeric(4,2)) PARTITION BY RANGE (id);
                CREATE TABLE old PARTITION OF t FOR VALUES FROM (0) TO (10); CREATE TABLE far PARTITION OF t FOR VALUES FROM (50) TO (60)""", "INSERT INTO t VALUES (1, 'one', 1.25), (7, 'seven', 7), (55, 'far', 5)");
        source.run("""
                SELECT rowpost.alter_queue('q', repair => 'keep_extra'); DROP TABLE old, far;
                CREATE TABLE new PARTITION OF t FOR VALUES FROM (5) TO (15);
                ALTER TABLE t ALTER n TYPE int USING NULL, ALTER price TYPE numeric(4,1); INSERT INTO t VALUES (12, 12, 1.2)""");
        settle();

        assertThat(copy.lines(
                        "SELECT tableoid::regclass, id, n, rowpost_old_n, price, rowpost_old_price FROM t ORDER BY id"))
                .containsExactly(
                        "old|1||one|1.3|1.25", "new|7||seven|7.0|7.00", "new|12|12||1.2|", "far|55||far|5.0|5.00");
    }

    @Test
    void whatDependsOnAColumnIsTheSameAfterItsTypeHasChanged() {
        start(TABLE, ROW);
        String reader = TestServer.get().createRole("reader");
        copy.run("""
                CREATE VIEW v WITH (security_barrier) AS SELECT id, a FROM t WHERE a <> '?;' WITH CHECK OPTION;
                CREATE VIEW "v on v" AS SELECT v.id FROM v JOIN t USING (id); ALTER VIEW v ALTER a SET DEFAULT 'x';
                CREATE MATERIALIZED VIEW m AS TABLE "v on v"; CREATE UNIQUE INDEX ON m (id);
                COMMENT ON VIEW v IS 'it''s'; COMMENT ON COLUMN m.id IS 'key'; GRANT SELECT ON m TO %1$s; GRANT UPDATE (a) ON v TO %1$s WITH GRANT OPTION;
                CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
                CREATE TRIGGER own AFTER UPDATE OF id ON t FOR EACH ROW EXECUTE FUNCTION nothing(); ALTER TABLE t DISABLE TRIGGER own;
                CREATE TRIGGER instead INSTEAD OF UPDATE ON v FOR EACH ROW EXECUTE FUNCTION nothing();
                CREATE RULE keep AS ON DELETE TO v DO INSTEAD NOTHING; CREATE POLICY few ON t AS RESTRICTIVE FOR SELECT TO %1$s USING (id < 5);
                ALTER DEFAULT PRIVILEGES IN SCHEMA app GRANT SELECT ON TABLES TO %1$s""".formatted(reader));
        String definitions = """
                SELECT concat_ws(' ', relname, relowner, reloptions, relispopulated, coalesce(relacl, acldefault('r', relowner)), pg_get_viewdef(oid),
                    obj_description(oid, 'pg_class'), col_description(oid, 1), ARRAY(SELECT attacl::text FROM pg_attribute WHERE attrelid = oid),
                    ARRAY(SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = c.oid))
                FROM pg_class c WHERE relnamespace = 'app'::regnamespace
                UNION ALL SELECT concat(pg_get_triggerdef(oid), tgenabled) FROM pg_trigger
                UNION ALL SELECT definition FROM pg_rules WHERE schemaname = 'app'
                UNION ALL SELECT p::text FROM pg_policies p ORDER BY 1""";
        List<String> before = copy.lines(definitions);
        source.run("ALTER TABLE t ALTER id TYPE bigint");
        alterCopy();

        assertThat(copy.lines("SELECT pg_typeof(id), id FROM m")).containsExactly("bigint|1");
        assertThat(copy.lines(definitions)).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource({"CASCADE", "NO ACTION"})
    void keptRowsDontBlockTheDeleteOfTheirParent(String action) {
        start(TABLE + """
                ; CREATE TABLE arc (id int PRIMARY KEY REFERENCES t ON DELETE %s) PARTITION BY LIST (id);
                CREATE TABLE arc_1 PARTITION OF arc FOR VALUES IN (1)""".formatted(action), ROW + "; INSERT INTO arc VALUES (1)");
        source.run("SELECT rowpost.alter_queue('q', repair => 'keep_extra'); DROP TABLE arc_1; DELETE FROM t");
        settle();

        assertThat(copy.lines("SELECT count(*), (TABLE arc) FROM t")).containsExactly("0|1");
    }

    @Test
    void aConstraintGoesIfItNeedsWhatIsNeverSent() {
        start("""
                CREATE TABLE accounts (id int PRIMARY KEY);
                CREATE TABLE t (id int PRIMARY KEY, account int REFERENCES accounts, secret text NOT NULL DEFAULT '' UNIQUE, n int UNIQUE)""", "SELECT");
        String later = "CREATE TABLE later (id int PRIMARY KEY); ALTER TABLE t ADD FOREIGN KEY (n) REFERENCES later";
        copy.run(later);
        source.run(
                        "SELECT rowpost.uncapture('q', 'accounts'); SELECT rowpost.capture('q', 't', except_columns => '{secret}', replace => true)")
                .run(later + "; INSERT INTO later VALUES (1); INSERT INTO accounts VALUES (1)")
                .run("INSERT INTO t VALUES (1, 1, 'a', 1), (2, 1, 'b', NULL), (3, 1, 'c', NULL)");
        worker.drain();
        worker.tidy();
        worker.drain();
        source.run("SELECT rowpost.requeue('q')");
        settle();

        assertThat(copy.lines("SELECT id FROM t ORDER BY 1")).containsExactly("1", "2", "3");
        assertThat(copy.lines(
                        "SELECT conname FROM pg_constraint WHERE conrelid = 't'::regclass AND contype IN ('f', 'u')"))
                .containsExactlyInAnyOrder("t_n_key", "t_n_fkey");
    }

    @Test
    void copiesKeepTheirIdsWhenTablesSwapNames() {
        start(TABLE + "; CREATE TABLE u (id int PRIMARY KEY)", ROW);
        CopyIds before = copyIds();
        source.run("ALTER TABLE t RENAME TO x; ALTER TABLE u RENAME TO t; ALTER TABLE x RENAME TO u");

        assertThat(copyIds()).isEqualTo(before);
    }

    private CopyIds copyIds() {
        Catalog catalog = store().catalog();
        return CopyIds.of(catalog, sink.copyIds(catalog.tables()));
    }

    @Test
    void aNewTableWaitsIfTheTargetHasRowsInItsPlace() {
        start(TABLE, ROW);
        String reports = "CREATE TABLE reports (id int PRIMARY KEY, a text); INSERT INTO reports VALUES (1, '%s')";
        copy.run(reports.formatted("own"));
        source.run(reports.formatted("new"));
        worker.tidy();
        source.run("UPDATE reports SET a = 'newer'; INSERT INTO t VALUES (2)");
        worker.drain();

        assertThat(copy.lines("SELECT a, (SELECT count(*) FROM t) FROM reports"))
                .containsExactly("own|2");
        await().pollInSameThread().until(worker::passFindsIdle);
        source.run(source.text("SELECT fix FROM rowpost.problems WHERE severity = 'error'"));
        settle();
        assertEqual();
    }

    @ParameterizedTest
    @CsvSource({"RENAME a TO c, trigger stamp", "ALTER b TYPE int USING 1, new type"})
    void aFaultOfOneCopyHoldsUpOnlyItsTable(String change, String problem) {
        start(TABLE + "; CREATE TABLE u (id int PRIMARY KEY)", ROW);
        copy.run("""
                CREATE VIEW v AS SELECT upper(b) FROM t;
                CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.a := NEW.a; RETURN NEW; END';
                CREATE TRIGGER stamp BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION stamp()""");
        source.run("ALTER TABLE t " + change).run("INSERT INTO t VALUES (2); INSERT INTO u VALUES (1)");
        worker.drain();

        assertThat(copy.lines("TABLE u")).containsExactly("1");
        await().pollInSameThread().until(worker::passFindsIdle);
        copy.run(source.text(
                "SELECT fix FROM rowpost.problems WHERE severity = 'error' AND problem ~ ?", problem + ".*app.t"));
        source.run("UPDATE rowpost._repair SET next_step_at = now()");
        settle();
        assertEqual();
    }

    @Test
    void aViewThatTheNewTypeBreaksIsNamedAndStays() {
        start(TABLE, ROW);
        copy.run("CREATE VIEW v AS SELECT upper(a) FROM t");
        source.run("ALTER TABLE t ALTER a TYPE int USING 1");

        assertThatThrownBy(this::alterCopy).hasMessageContaining("DROP VIEW app.v CASCADE");
        assertThat(copy.lines("TABLE v")).containsExactly("A");
    }

    @Test
    void rowsAreComparedAfterAnExpressionIsDroppedSinceTheCopyMayHaveUsedItMeanwhile() {
        start(
                "CREATE TABLE t (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED)",
                "INSERT INTO t VALUES (1)");
        source.run("ALTER TABLE t ALTER twice DROP EXPRESSION");

        assertThat(alterCopy()).isFalse();
    }

    @Test
    void anAttributeIsNotDroppedFromUnderTheTargetsOwnValues() {
        start(
                "CREATE TYPE pair AS (a int, b int); CREATE TABLE t (id int PRIMARY KEY, p pair)",
                "INSERT INTO t VALUES (1, '(1,2)')");
        copy.run("CREATE TABLE own AS SELECT p FROM t");
        source.run("ALTER TYPE pair DROP ATTRIBUTE b");

        assertThatThrownBy(this::alterCopy).hasMessageContainingAll("type app.pair", "app.own", "DROP ATTRIBUTE \"b\"");
        assertThat(copy.lines("TABLE own UNION ALL SELECT p FROM t")).containsExactly("(1,2)", "(1,2)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER TABLE t RENAME a TO c                  | 2, 2, NULL, 2
            ALTER TABLE t ALTER a TYPE bigint            | 2, 5000000000, NULL, 2
            ALTER TABLE t ALTER a DROP NOT NULL          | 2, NULL, NULL, 2
            ALTER TABLE t DROP CONSTRAINT t_b_check      | 2, 2, NULL, -2
            ALTER TYPE pair ADD ATTRIBUTE y int          | 2, 2, (1, 2), 2
            """)
    void withoutCreateTablesTheOutageNamesTheStatements(String change, String row) {
        start(
                Made.BY_DUMP,
                false,
                "CREATE TYPE pair AS (x int); CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, p pair, b int CHECK (b > 0))",
                "INSERT INTO t VALUES (1, 1, '(1)', 1)");
        copy.run("CREATE VIEW v AS SELECT a FROM t");
        source.run(change).run("INSERT INTO t VALUES (" + row + ")");
        worker.drain();

        assertThat(copy.number("SELECT count(*) FROM t")).isOne();
        assertThat(failures()).isEmpty();
        copy.run(source.text("SELECT fix FROM rowpost.problems WHERE fix_kind = 'sql' AND severity = 'error'"));
        source.run("UPDATE rowpost._repair SET next_step_at = now()");
        settle();
        assertEqual();
        assertThat(alterCopy()).isTrue();
    }

    @Test
    void aLongRewriteHoldsUpItsWholeTransactionAndIsDoneAgainIfItIsKilled() {
        start(TABLE + "; CREATE TABLE u (id int PRIMARY KEY)", ROW);
        // A rewrite checks this again, and then waits for the test.
        copy.run("""
                CREATE FUNCTION slow(bigint) RETURNS boolean LANGUAGE sql SET lock_timeout = 0 AS 'SELECT pg_advisory_xact_lock_shared(7) IS NOT NULL';
                ALTER TABLE t ADD CHECK (slow(id)); SELECT pg_advisory_lock(7)""");
        source.run("ALTER TABLE t ALTER id TYPE bigint; INSERT INTO t VALUES (5000000000); INSERT INTO u VALUES (1)");
        worker.drain();

        assertThat(copy.lines("TABLE u")).isEmpty();
        assertThat(source.lines("SELECT status, attempts FROM rowpost.events WHERE status <> 'processed'"))
                .containsExactly("pending|0", "pending|0");
        String rewriter =
                "FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory' AND query LIKE '%TYPE bigint%'";
        await().until(() -> copy.number("SELECT count(*) " + rewriter) == 1);
        sink = newSink(true);
        assertThatThrownBy(this::alterCopy).hasMessageContaining("is being altered");

        copy.run("SELECT pg_terminate_backend(pid, 10000) " + rewriter).run("SELECT pg_advisory_unlock(7)");
        await().ignoreExceptionsInstanceOf(SinkUnavailableException.class).until(this::alterCopy);
        settle();
        assertEqual();
    }

    @Test
    void aReadersLockIsWaitedForInTheBackground() {
        start(TABLE, ROW);
        source.run("ALTER TABLE t ADD c int");
        try (Session reader = copy.session().run("BEGIN; TABLE app.t")) {
            await().untilAsserted(() -> assertThatThrownBy(this::alterCopy).hasMessageContaining("holds a lock"));
            reader.run("COMMIT");
        }
        await().ignoreExceptionsInstanceOf(SinkUnavailableException.class).until(this::alterCopy);
        assertThat(typeOf("c")).isEqualTo("integer");
    }
}
