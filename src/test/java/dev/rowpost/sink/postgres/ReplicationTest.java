package dev.rowpost.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** From a write in the source, through a worker, to the copy. */
class ReplicationTest {
    private static final String ITEMS = "CREATE TABLE items (id int PRIMARY KEY, name text)";

    @AutoClose
    private final TestDatabase source = TestDatabase.migrated().run("SELECT rowpost.create_queue('q')");

    @AutoClose
    private final TestDatabase copy = TestDatabase.empty();

    @Test
    void oneBadRowOfTwoThousandFailsAloneAndHealsWithItsRow() {
        capture(ITEMS, "items");
        copy.run(ITEMS + "; ALTER TABLE items ADD CONSTRAINT polite CHECK (name <> 'item 1234')");
        source.run("INSERT INTO items SELECT n, 'item ' || n FROM generate_series(1, 2000) n");
        SteppedWorker worker = worker(false);
        worker.drain();

        assertThat(copy.number("SELECT count(*) FROM items")).isEqualTo(1999);
        assertThat(source.lines(
                        "SELECT key->>'id', status, last_error FROM rowpost.events WHERE status <> 'processed'"))
                .containsExactly(
                        "1234|failed|new row for relation \"items\" violates check constraint \"polite\" (SQLSTATE 23514)");

        source.run("UPDATE items SET name = 'better' WHERE id = 1234");
        worker.drain();
        assertSame("items");
        assertThat(undelivered()).isEmpty();
    }

    @Test
    void aMissingColumnIsOneProblemAndEventsWait() {
        capture(ITEMS, "items");
        copy.run(ITEMS);
        worker(false).start();
        source.run("INSERT INTO items VALUES (1, 'a')");
        awaitSame("items");

        source.run("ALTER TABLE items RENAME name TO title; INSERT INTO items VALUES (2, 'b'), (3, 'c')");
        String problems = "SELECT problem FROM rowpost.problems WHERE severity = 'error'";
        await().until(() -> !source.lines(problems).isEmpty());
        assertThat(source.lines(problems)).singleElement().asString().contains("has no column title, which was name");
        assertThat(source.lines("SELECT status, attempts FROM rowpost.events WHERE key ->> 'id' <> '1'"))
                .containsOnly("pending|0");

        copy.run("ALTER TABLE items RENAME name TO title");
        awaitSame("items");
    }

    @Test
    void aCreatedCopyFollowsDdlWithEventsPending() {
        capture(ITEMS, "items");
        SteppedWorker worker = worker(true);
        source.run("INSERT INTO items VALUES (1, 'a')");
        worker.drain();
        int id = 1;
        for (String ddl : List.of(
                "ADD extra int",
                "RENAME name TO title",
                "RENAME id TO code",
                "ALTER code TYPE bigint",
                "ALTER extra TYPE numeric",
                "ADD name text")) {
            source.run("INSERT INTO items VALUES (?, 'before')", ++id);
            source.run("ALTER TABLE items " + ddl).run("INSERT INTO items VALUES (?, 'after', 1)", ++id);
            worker.drain();
            assertSame("items");
        }
        source.run("INSERT INTO items VALUES (5000000000, 'big', 1.5, 'new')")
                .run(
                        "ALTER TABLE items DROP title; ALTER TABLE items RENAME TO goods; DELETE FROM goods WHERE code > 1 AND code < 99");
        worker.drain();
        assertThat(copy.lines("SELECT code, extra, name FROM items ORDER BY 1"))
                .containsExactly("1||", "5000000000|1.5|new");
        assertThat(undelivered()).isEmpty();
    }

    @Test
    void aWiderKeyNeverMergesRows() {
        String table = "CREATE TABLE items (id int PRIMARY KEY, tenant int NOT NULL)";
        String widen = "ALTER TABLE items DROP CONSTRAINT items_pkey, ADD PRIMARY KEY (tenant, id)";
        capture(table, "items");
        copy.run(table);
        source.run("INSERT INTO items VALUES (1, 1), (2, 1); DELETE FROM items WHERE id = 2")
                .run(widen)
                .run("INSERT INTO items VALUES (1, 2)")
                .run("SELECT rowpost.capture('q', 'items', replace => true)")
                .run("INSERT INTO items VALUES (1, 3)");
        worker(false).start();
        await().until(() ->
                source.lines("SELECT problem FROM rowpost.problems").toString().contains("ADD PRIMARY KEY"));
        assertThat(copy.lines("TABLE items")).isEmpty();

        copy.run(widen);
        awaitSame("items");
    }

    @Test
    void aBackfillAndLaterMovesConvergeUnderForeignKeys() {
        String tables = """
                CREATE TABLE parents (id int PRIMARY KEY, boss int REFERENCES parents, name text UNIQUE);
                CREATE TABLE children (id int PRIMARY KEY, parent int REFERENCES parents ON DELETE CASCADE)""";
        capture(tables + """
                ; INSERT INTO parents SELECT n, nullif(least(n * 2, 600), n), n FROM generate_series(1, 600) n;
                INSERT INTO children SELECT n, 1 + n % 600 FROM generate_series(1, 1200) n""", "children", "parents");
        copy.run(tables);
        source.run("SELECT rowpost.backfill('q')");
        worker(false).start();
        awaitSame("parents", "children");

        source.run("""
                UPDATE children SET parent = parent + 1 WHERE parent % 2 = 1; DELETE FROM parents WHERE id % 2 = 1;
                UPDATE parents SET name = id - 1""");
        awaitSame("parents", "children");
        assertThat(copy.number("SELECT count(*) FROM children")).isEqualTo(1200);
    }

    @Test
    void aWorkerCutOffWhileItWritesSetsNothingBackAndMarksNothing() {
        capture(ITEMS, "items");
        copy.run(ITEMS + """
                ; CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
                    AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN NEW; END';
                CREATE TRIGGER stall BEFORE INSERT ON items FOR EACH ROW WHEN (NEW.name = 'old') EXECUTE FUNCTION stall();
                SELECT pg_advisory_lock(7)""");
        source.run("INSERT INTO items VALUES (1, 'old')");
        SteppedWorker stale = worker(false);
        CompletableFuture<?> stalled = CompletableFuture.runAsync(stale::pass);
        await().until(() -> copy.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'")
                == 1);
        source.run("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
                + " WHERE datname = current_database() AND state = 'idle in transaction'");
        assertThat(undelivered()).containsExactly("pending");

        source.run("DELETE FROM items");
        worker(false).drain();
        assertThat(undelivered()).isEmpty();
        copy.run("SELECT pg_advisory_unlock(7)");
        stalled.handle((result, error) -> true).join();
        assertThat(copy.lines("TABLE items")).isEmpty();
    }

    @Test
    void writesToTheSourceDatabaseAndToACapturedCopyButNeverToTheTableItself() throws Exception {
        capture(ITEMS, "items");
        source.run("INSERT INTO items VALUES (1, 'a')");
        try (SteppedWorker itself =
                Workers.open(source, "q", Workers.sink(Map.of("type", "postgres", "url", source.url())))) {
            itself.pass();
        }
        assertThat(source.lines("SELECT problem FROM rowpost.problems").toString())
                .contains("that table itself");
        assertThat(undelivered()).containsExactly("pending");

        Map<String, ?> beside = Map.of(
                "type",
                "postgres",
                "url",
                source.url(),
                "create_tables",
                true,
                "tables",
                Map.of("public.items", "m.items"));
        Workers.open(source, "q", Workers.sink(beside)).drain();
        assertThat(source.lines("TABLE m.items")).containsExactly("1|a");

        try (TestDatabase next = TestDatabase.migrated()) {
            next.run(ITEMS + "; SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 'items')");
            source.run("UPDATE items SET name = 'b'");
            Workers.open(source, "q", Workers.sink(Map.of("type", "postgres", "url", next.url())))
                    .drain();
            assertThat(next.lines("SELECT after->>'name' FROM rowpost.events")).containsExactly("b");
        }
    }

    @Test
    void tablesThatReferToEachOtherAndALongChainAreBackfilled() {
        String tables = """
                CREATE TABLE dept (id int PRIMARY KEY, boss int NOT NULL);
                CREATE TABLE emp (id int PRIMARY KEY, dept int NOT NULL REFERENCES dept);
                ALTER TABLE dept ADD FOREIGN KEY (boss) REFERENCES emp;
                CREATE TABLE chain (id int PRIMARY KEY, parent int REFERENCES chain)""";
        capture(tables + """
                ; WITH d AS (INSERT INTO dept SELECT n, 1001 - n FROM generate_series(1, 10) n)
                INSERT INTO emp SELECT n, 1 + n % 10 FROM generate_series(1, 1000) n;
                INSERT INTO chain SELECT n, nullif(n + 1, 5001) FROM generate_series(1, 5000) n""", "dept", "emp", "chain");
        copy.run(tables);
        source.run("SELECT rowpost.backfill('q')");
        worker(false).start();

        awaitSame("dept", "emp", "chain");
    }

    @Test
    void uniqueValuesShiftAndSwap() {
        String table =
                "CREATE TABLE items (id int PRIMARY KEY, pos int NOT NULL UNIQUE, name text); INSERT INTO items SELECT n, n FROM generate_series(1, 15000) n";
        capture(table, "items");
        copy.run(table);
        source.run("""
                DO $$ BEGIN FOR n IN REVERSE 15000..1 LOOP UPDATE items SET pos = pos + 1 WHERE id = n; END LOOP; END $$;
                UPDATE items SET pos = 0 WHERE id = 1; UPDATE items SET pos = 2 WHERE id = 2; UPDATE items SET pos = 3 WHERE id = 1;
                DO $$ BEGIN FOR n IN 1..9 LOOP UPDATE items SET name = n WHERE id < 3; END LOOP; END $$""");
        worker(false).start();

        awaitSame("items");
    }

    @Test
    void aRowThatCanNeverGoInIsOneProblemWithAFixThatRuns() {
        capture(ITEMS + "; CREATE TABLE notes (id int PRIMARY KEY, item int)", "items", "notes");
        copy.run(ITEMS + "; CREATE TABLE notes (id int PRIMARY KEY, item int REFERENCES items)");
        source.run("INSERT INTO notes VALUES (1, 7), (2, 8); INSERT INTO items VALUES (1, 'a')");
        SteppedWorker worker = Workers.open(
                source,
                "q",
                Workers.sink(Map.of("type", "postgres", "url", copy.url())),
                Map.of("retry", Map.of("max_attempts", 1)));
        // Rows spend no attempts until the new tables' repairs have ended.
        await().pollInSameThread().until(() -> {
            worker.drain();
            return undelivered().equals(List.of("failed", "failed"));
        });

        assertSame("items");
        assertThat(source.lines("SELECT problem FROM rowpost.problems"))
                .singleElement()
                .asString()
                .contains("2 events", "notes_item_fkey");
        copy.run(source.text("SELECT fix FROM rowpost.problems"));
        source.run("SELECT rowpost.requeue('q')");
        worker.drain();
        assertSame("notes");
    }

    @Test
    void twoDatabasesThatCopyToEachOtherAreAProblem() throws Exception {
        capture(ITEMS, "items");
        try (TestDatabase other = TestDatabase.migrated()) {
            other.run(ITEMS + "; SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 'items')");
            source.run("INSERT INTO items VALUES (1, 'a')");
            Workers.open(source, "q", Workers.sink(Map.of("type", "postgres", "url", other.url())))
                    .drain();
            source.run("UPDATE items SET name = 'newer'");
            Workers.open(other, "q", Workers.sink(Map.of("type", "postgres", "url", source.url())))
                    .drain();

            assertThat(other.lines("SELECT problem FROM rowpost.problems"))
                    .singleElement()
                    .asString()
                    .contains("would make a loop");
            assertThat(source.lines("TABLE items")).containsExactly("1|newer");

            copy.run(ITEMS);
            Workers.open(other, "q", Workers.sink(Map.of("type", "postgres", "url", copy.url())))
                    .drain();
            assertThat(copy.lines("TABLE items")).containsExactly("1|a");
        }
    }

    private void capture(String ddl, String... tables) {
        source.run(ddl);
        for (String table : tables) {
            source.run("SELECT rowpost.capture('q', ?::regclass)", table);
        }
    }

    private SteppedWorker worker(boolean createTables) {
        return Workers.open(
                source,
                "q",
                Workers.sink(Map.of("type", "postgres", "url", copy.url(), "create_tables", createTables)));
    }

    private List<String> undelivered() {
        return source.lines("SELECT status FROM rowpost.events WHERE status NOT IN ('processed', 'superseded')");
    }

    private void awaitSame(String... tables) {
        await().untilAsserted(() -> {
            assertThat(undelivered()).isEmpty();
            assertSame(tables);
        });
    }

    private void assertSame(String... tables) {
        for (String table : tables) {
            String rows = "SELECT to_jsonb(t) FROM " + table + " t ORDER BY 1";
            assertThat(copy.lines(rows)).isEqualTo(source.lines(rows));
        }
    }
}
