package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Sink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A table {@code t} of 3,000 rows in three partitions, its {@code postgres} copy, and a stepped worker with only a worker's rights. */
final class CopyScene implements AutoCloseable {
    private static final int MAX_STEPS = 500;

    final TestDatabase source = TestDatabase.migrated().run("""
            CREATE TABLE t (id int PRIMARY KEY, name text) PARTITION BY RANGE (id);
            CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (MINVALUE) TO (1001);
            CREATE TABLE t2 PARTITION OF t FOR VALUES FROM (1001) TO (2001);
            CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (2001) TO (MAXVALUE);
            INSERT INTO t SELECT n, 'item ' || n FROM generate_series(1, 3000) n;
            SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 't'); SELECT rowpost.backfill('q')""");
    final TestDatabase copy = source.closeLater(TestDatabase.empty());
    final String role = TestServer.get().createRole("worker");
    SteppedWorker worker;

    CopyScene() {
        source.run("SELECT rowpost.grant_access(?, 'worker')", role);
        worker = newWorker(Map.of());
        worker.drain();
    }

    SteppedWorker newWorker(Map<String, ?> settings) {
        Sink sink = Workers.sink(Map.of("type", "postgres", "url", copy.url(), "create_tables", true));
        return source.closeLater(Workers.open(source.pool(role), "q", sink, settings));
    }

    /** Runs a migration, and lets the janitor notice it. */
    void migrate(String sql) {
        source.run(sql);
        worker.tidy();
    }

    /** Steps until the worker has nothing to do, as if the pauses between steps had passed. */
    void settle() {
        for (int steps = 0, idle = 0; idle < 3; steps++) {
            assertThat(steps).as("steps").isLessThan(MAX_STEPS);
            idle = step("state = 'running' AND last_error IS NULL") ? 0 : idle + 1;
        }
    }

    /** Steps until a query of the source gives a row. */
    void stepUntil(String query) {
        for (int steps = 0; source.number("SELECT count(*) FROM (" + query + ") found") == 0; steps++) {
            assertThat(steps).as("steps until %s", query).isLessThan(MAX_STEPS);
            step("true");
        }
    }

    private boolean step(String dueJobs) {
        source.run(
                "UPDATE rowpost._check_pace SET next_step_at = now(); UPDATE rowpost._repair SET next_step_at = now() WHERE next_step_at > now() AND "
                        + dueJobs);
        worker.skip(Duration.ofSeconds(5));
        return worker.step();
    }

    /** Lets {@code verify_every} pass. */
    void nextDay() {
        source.run("UPDATE rowpost._copy_state SET checked_at = checked_at - interval '25 hours'");
        worker.tidy();
    }

    void assertEqual(String table) {
        String rows = "SELECT to_jsonb(r)::text FROM " + table + " r ORDER BY 1";
        assertThat(copy.lines(rows)).isEqualTo(source.lines(rows));
    }

    List<String> repairs() {
        return source.lines("SELECT state, rows_repaired FROM rowpost.repairs ORDER BY started_at");
    }

    List<String> problems() {
        return source.lines("SELECT problem FROM rowpost.problems");
    }

    long copiedRows() {
        return copy.number("SELECT count(*) FROM t");
    }

    @Override
    public void close() throws Exception {
        source.close();
    }
}
