package dev.rowpost.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Sink;
import dev.rowpost.api.Table;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.testing.RepairSteps;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.TestInstance;

/** What tests of migrations extend: a source and a target, in which each test gets a new schema {@code app} and a new queue. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Migrations {
    /** Where the target's tables come from. */
    enum Made {
        BY_ROWPOST,
        /** The source's own DDL has run there, as {@code pg_dump --schema-only} gives it. */
        BY_DUMP
    }

    private static final String RESET =
            "DROP SCHEMA IF EXISTS app, other CASCADE; CREATE SCHEMA app; SET search_path = app, public";

    final TestDatabase source = TestDatabase.migrated().run(RESET);
    final TestDatabase copy = source.closeLater(TestDatabase.empty().run(RESET));
    private final String role = TestServer.get().createRole("worker");
    private final DataSource pool = source.pool(role);
    SteppedWorker worker;
    Sink sink;

    @AfterEach
    void reset() {
        worker.close();
        source.run("SELECT rowpost.drop_queue('q', force => true)").run(RESET);
        copy.run(RESET);
    }

    @AfterAll
    void drop() throws Exception {
        source.close();
    }

    /** Captures the schema, and copies its rows. */
    void start(Made made, boolean createTables, String ddl, String rows) {
        source.run(ddl).run(rows);
        if (made == Made.BY_DUMP) {
            copy.run(ddl);
        }
        source.run(
                        "SELECT rowpost.create_queue('q'); SELECT rowpost.capture_schema('q', 'app'); SELECT rowpost.backfill('q')")
                .run("SELECT rowpost.grant_access(?, 'worker')", role);
        sink = newSink(createTables);
        worker = Workers.open(pool, "q", sink, Map.of());
        settle();
    }

    Sink newSink(boolean createTables) {
        return source.closeLater(
                Workers.sink(Map.of("type", "postgres", "url", copy.url(), "create_tables", createTables)));
    }

    /** Runs each paragraph in a transaction of its own. */
    void migrate(String sql) {
        for (String part : sql.split("\n\n", -1)) {
            source.run(part);
        }
    }

    /** Lets the worker deliver and repair, until nothing is left. */
    void settle() {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .untilAsserted(() -> {
                    RepairSteps.skipCheckPauses(source);
                    worker.drain();
                    worker.tidy();
                    worker.drain();
                    assertThat(source.lines("""
                    SELECT concat_ws(' ', source, status, last_error) FROM rowpost.events WHERE status NOT IN ('processed', 'superseded')
                    UNION ALL SELECT concat_ws(' ', cause, phase, last_error) FROM rowpost._repair WHERE state IN ('running', 'waiting')
                    UNION ALL SELECT problem FROM rowpost.problems""")).isEmpty();
                });
    }

    /** Each table of the source has the same texts in the copy's columns of the same names. */
    void assertEqual() {
        for (String line : source.lines("""
                SELECT format('SELECT (%s)::text COLLATE "C" FROM %s ORDER BY 1', string_agg(quote_ident(attname), ', ') || ', 0', attrelid::regclass)
                FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
                WHERE nspname IN ('app', 'other') AND relkind IN ('r', 'p') AND NOT relispartition AND attnum > 0 AND NOT attisdropped GROUP BY attrelid""")) {
            assertThat(copy.lines(line)).as(line).isEqualTo(source.lines(line));
        }
    }

    /** The source as a repair gives it to the sink, with the catalog read now. */
    QueueStore store() {
        QueueStore store = QueueStore.open(pool, "q");
        store.refresh();
        return store;
    }

    boolean alterCopy() {
        QueueStore store = store();
        List<Table> tables = store.catalog().tables();
        return sink.alterCopy(tables.get(0), store);
    }

    String typeOf(String column) {
        return copy.text(
                "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 't'::regclass AND attname = ?",
                column);
    }
}
