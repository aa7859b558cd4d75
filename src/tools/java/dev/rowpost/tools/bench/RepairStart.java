package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** How soon a worker notices a migration of one table among many, none of which is written to. */
final class RepairStart {
    private static final int ROWS = 10;
    private static final int MIGRATIONS = 4;

    private RepairStart() {}

    /** The pauses vary, so that migrations fall evenly between two looks at the catalog. Each build gets the same ones. */
    static void run(Build build) throws Exception {
        Bench bench = build.bench();
        int tables = bench.scaled(1000);
        String among = ", with " + Rows.count(tables) + " captured tables";
        Metric start = Metric.cost("From a migration's commit to the start of its repair" + among, "s");
        Metric end = Metric.cost("To the end of that repair, of " + ROWS + " rows", "s");
        Database source = build.migrated();
        try (Session session = source.session()) {
            for (int table = 0; table < tables; table++) {
                session.run(Rows.TABLE.replace("items", "t" + table))
                        .run("INSERT INTO t" + table + " " + Rows.SMALL.select("1", String.valueOf(ROWS)));
            }
        }
        Random random = new Random(1);
        AtomicInteger columns = new AtomicInteger();
        long longestPause = bench.duration(Duration.ofSeconds(10)).toNanos();
        try (RunningCopy running = RunningCopy.load(build, source, "");
                Session session = source.session()) {
            bench.measureAlone(new Contestant(build.name(), round -> {
                for (int left = round.share(MIGRATIONS); left > 0; left--) {
                    Wait.nanos(random.nextLong(longestPause));
                    String table = "t" + random.nextInt(tables);
                    String column = "added_" + columns.incrementAndGet();
                    String[] seconds = migrate(session, table, column).split("\\|", -1);
                    Round.requireAll(ROWS, running.copy().number("SELECT sum(%s) FROM %s".formatted(column, table)));
                    round.record(start, Double.parseDouble(seconds[0]));
                    round.record(end, Double.parseDouble(seconds[1]));
                }
            }));
        }
    }

    /** Returns the seconds from just before the commit to the repair's start, and to its end. */
    private static String migrate(Session session, String table, String column) {
        session.run("BEGIN; ALTER TABLE %s ADD %s integer NOT NULL DEFAULT 1".formatted(table, column));
        String committed = session.text("SELECT clock_timestamp(); COMMIT");
        String repair = """
                SELECT extract(epoch FROM started_at - committed), extract(epoch FROM finished_at - committed)
                FROM rowpost.repairs, CAST(? AS timestamptz) committed
                WHERE source = 'public.' || ? AND started_at > committed AND state = 'done' ORDER BY started_at""";
        Wait.until("the repair is done", () -> {
            // The server's own stamps are the figures, so there is no need to look often.
            Wait.millis(250);
            return !session.lines(repair, committed, table).isEmpty();
        });
        return session.text(repair, committed, table);
    }
}
