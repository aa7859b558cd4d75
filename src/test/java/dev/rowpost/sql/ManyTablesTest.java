package dev.rowpost.sql;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** What many captured tables cost, counted in rows read and functions called. */
class ManyTablesTest {
    private static final String ROWS_READ = """
            SELECT relname, seq_tup_read + coalesce(idx_tup_fetch, 0) FROM pg_stat_xact_all_tables
            WHERE schemaname IN ('pg_catalog', 'rowpost')""";

    private static final String CALLS = "SELECT funcname, calls FROM pg_stat_xact_user_functions";

    /** In the order in which they run. The first finds every table uncaptured. */
    private static final List<String> STATEMENTS = List.of(
            "SELECT count(fix) FROM rowpost.problems",
            "SELECT rowpost.capture_schema('q', 'public')",
            "SELECT rowpost.backfill('q')",
            "SELECT * FROM rowpost.problems",
            "SELECT * FROM rowpost.captures",
            "SELECT * FROM rowpost.backfills",
            "SELECT rowpost._refresh('q')",
            "SELECT * FROM rowpost._tables('q')",
            "SELECT rowpost._generate_writers(q) FROM rowpost._queue q",
            "SELECT rowpost.drop_queue('q')");

    @Test
    void tenTimesTheTablesCostTenTimesAsMuch() throws Exception {
        Map<String, Map<String, Long>> few = rowsRead(30);
        Map<String, Map<String, Long>> many = rowsRead(300);

        // Work that grows with the square reads at least 300 * 300 / 2 rows. The 25,000 allow for a few scans of a
        // catalog.
        SoftAssertions.assertSoftly(softly ->
                many.forEach((statement, rows) -> rows.forEach((table, read) -> softly.assertThat(read)
                        .as("rows of %s for %s", table, statement)
                        .isLessThanOrEqualTo(11 * few.get(statement).getOrDefault(table, 0L) + 25_000))));
    }

    @Test
    void onlyATableThatHasChangedIsObserved() throws Exception {
        try (TestDatabase db = withTables(20).run("SELECT rowpost.capture_schema('q', 'public')")) {
            Session session = db.superuser().run("SET track_functions = 'all'");
            String refresh = "SELECT rowpost._refresh('q')";
            String problems = "SELECT * FROM rowpost.problems";
            assertThat(count(session, CALLS, refresh))
                    .doesNotContainKey("_refresh_capture")
                    .containsEntry("_catalog_hashes", 1L)
                    .containsEntry("_describe_type", 1L);
            assertThat(count(session, CALLS, problems)).doesNotContainKey("_observe");

            db.run("ALTER TABLE t7 ADD v text");

            assertThat(count(session, CALLS, problems)).containsEntry("_observe", 1L);
            assertThat(count(session, CALLS, refresh)).containsEntry("_refresh_capture", 1L);
            assertThat(count(session, CALLS, refresh)).doesNotContainKey("_refresh_capture");
        }
    }

    @Test
    void aClaimChecksOnlyTheTablesOfItsEvents() throws Exception {
        try (TestDatabase db = withTables(20).run("SELECT rowpost.capture_schema('q', 'public')")) {
            String check = "SELECT fingerprint FROM rowpost._installation, rowpost._fingerprints(1, '{3,4}', version)";

            assertThat(count(db.session(), ROWS_READ, check)).containsEntry("_capture", 2L);
        }
    }

    @Test
    void aWorkerKeepsItsCatalogUntilATableChanges() throws Exception {
        try (TestDatabase db = withTables(20).run("SELECT rowpost.capture_schema('q', 'public')")) {
            QueueStore store = QueueStore.open(db.dataSource(), "q");
            Catalog first = store.catalog();
            store.refresh();
            assertThat(store.catalog()).isSameAs(first);

            db.run("CREATE INDEX ON t7 (m)");
            store.refresh();

            assertThat(store.catalog().fingerprints()).isNotEqualTo(first.fingerprints());
        }
    }

    /** The statistics say that Rowpost's tables and pg_trigger are empty, as they do just after an installation. */
    private static TestDatabase withTables(int tables) {
        TestDatabase db = TestDatabase.migrated()
                .run("SELECT rowpost.create_queue('q'); SELECT rowpost.capture_schema('q', 'public')")
                .run("CREATE TYPE mood AS ENUM ('glad')");
        // Once they are analyzed, tables this small are rightly read whole.
        db.lines("SELECT tablename FROM pg_tables WHERE schemaname = 'rowpost' AND tablename !~ '^_history'")
                .forEach(table -> db.run("ALTER TABLE rowpost." + table + " SET (autovacuum_enabled = off)"));
        for (int i = 1; i <= tables; i++) {
            db.run("CREATE TABLE t" + i + " (id serial PRIMARY KEY, m mood)");
        }
        db.superuser().run("ANALYZE pg_trigger, pg_class, rowpost._capture, rowpost._shape");
        return db;
    }

    private static Map<String, Map<String, Long>> rowsRead(int tables) throws Exception {
        Map<String, Map<String, Long>> rows = new LinkedHashMap<>();
        try (TestDatabase db = withTables(tables)) {
            STATEMENTS.forEach(statement -> rows.put(statement, count(db.session(), ROWS_READ, statement)));
        }
        return rows;
    }

    /** By how much a statement raises each counter, without those that stay the same. */
    private static Map<String, Long> count(Session session, String counters, String statement) {
        Map<String, Long> before = read(session.run("BEGIN"), counters);
        Map<String, Long> after = new HashMap<>(read(session.run(statement), counters));
        session.run("COMMIT");
        after.replaceAll((name, value) -> value - before.getOrDefault(name, 0L));
        after.values().removeIf(value -> value == 0);
        return after;
    }

    private static Map<String, Long> read(Session session, String counters) {
        return session.rows(counters).stream()
                .collect(toMap(row -> row.get(0), row -> Long.valueOf(row.get(1)), Long::sum));
    }
}
