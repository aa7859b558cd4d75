package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/** A copy follows {@code ADD COLUMN … DEFAULT} on a large table, beside a pipe that copies the whole table anew. */
final class AddedColumn {
    /** PostgreSQL notes this default in its catalog, and touches no row. */
    static final String CONSTANT = "ALTER TABLE items ADD region text NOT NULL DEFAULT 'EU'";

    /** This one rewrites the table, and gives each row a value of its own. */
    static final String VOLATILE = "ALTER TABLE items ADD token uuid NOT NULL DEFAULT gen_random_uuid()";

    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final String IS_DONE =
            "SELECT coalesce(bool_and(state = 'done'), false) FROM rowpost.repairs WHERE source = 'public.items'";

    private final Random pauses = new Random(1);
    private final Bench bench;
    private final String migration;
    private final int count;
    private final Metric equal;

    AddedColumn(Bench bench, String migration) {
        this.bench = bench;
        this.migration = migration;
        count = bench.scaled(1_000_000);
        equal = Metric.cost("From the commit until the copy of " + Rows.SMALL.describe(count) + " is equal", "s");
    }

    void run() throws Exception {
        bench.compare(build -> round -> follow(build, round), new Contestant("COPY pipe", this::pipe));
    }

    private void follow(Build build, Round round) throws Exception {
        int rows = round.share(count);
        Database source = bench.copyOf(FirstLoad.table(build, rows)).run(OtherTable.TABLE);
        try (RunningCopy running = RunningCopy.load(build, source, "");
                Session from = source.session();
                Session snapshot = running.copy().session()) {
            // So that the migration falls anywhere between two of the worker's looks at the catalog.
            Wait.nanos(pauses.nextLong(
                    round.share(bench.duration(Duration.ofSeconds(10))).toNanos()));
            from.run(migration);
            long committed = System.nanoTime();
            OtherTable other = new OtherTable(running);
            double untilSampleEqual;
            double untilDone;
            List<Double> millis;
            try {
                awaitEqualSample(from, snapshot, rows);
                untilSampleEqual = (System.nanoTime() - committed) / 1e9;
                Wait.until(
                        "the repair is done", PATIENCE, () -> from.text(IS_DONE).equals("t"));
                untilDone = (System.nanoTime() - committed) / 1e9;
            } finally {
                millis = other.stop();
            }
            boolean wasEqualThen = snapshot.text(Rows.DIGEST).equals(from.text(Rows.DIGEST));
            Rows.requireEqual(source, running.copy());
            round.record(equal, wasEqualThen ? untilSampleEqual : untilDone);
            round.record(Metric.cost("Until the repair is done", "s"), untilDone);
            String meanwhile =
                    "Another table's commit to visible meanwhile, at " + OtherTable.ROWS_A_SECOND + " a second";
            round.record(Metric.cost(meanwhile + ", p99", "ms"), millis.get((int) (millis.size() * 0.99)));
            round.record(Metric.cost(meanwhile + ", median", "ms"), millis.get(millis.size() / 2));
        }
    }

    /**
     * To read all rows again and again would slow the repair. So this reads about twenty, with the last among them, and
     * leaves the snapshot open in which they were first equal. The caller compares all rows in it once the clock has stopped.
     */
    private static void awaitEqualSample(Session source, Session copy, int rows) {
        String sample =
                "SELECT items::text FROM items WHERE id = ANY (ARRAY(SELECT generate_series(%d, 1, %d))) ORDER BY id"
                        .formatted(rows, -1 - rows / 20);
        List<String> wanted = source.lines(sample);
        Wait.until("the copy is equal", PATIENCE, () -> {
            copy.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SAVEPOINT unlocked");
            boolean same = copy.lines(sample).equals(wanted);
            copy.run(same ? "ROLLBACK TO unlocked" : "ROLLBACK");
            return same;
        });
    }

    private void pipe(Round round) throws Exception {
        Database source = bench.copyOf(FirstLoad.table(bench.builds().get(0), round.share(count)))
                .run(migration)
                .run("CHECKPOINT");
        Database copy = bench.emptyCopy().run(migration);
        double seconds = FirstLoad.pipe(source, copy);
        Rows.requireEqual(source, copy);
        round.record(equal, seconds);
        source.drop();
        copy.drop();
    }
}
