package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;

/** What the workers' own check of a large table costs the source, beside a worker that has nothing to do. */
final class CheckCost {
    private static final String ROWS_READ =
            "SELECT seq_tup_read + idx_tup_read FROM pg_stat_user_tables JOIN pg_stat_user_indexes USING (relid) WHERE indexrelname = 'items_pkey'";

    private CheckCost() {}

    static void run(Build build) throws Exception {
        Bench bench = build.bench();
        bench.once(new Contestant(build.name(), round -> measure(build, round, true)));
        bench.once(new Contestant(build.name() + ", never checking", round -> measure(build, round, false)));
    }

    private static void measure(Build build, Round round, boolean checks) throws Exception {
        Bench bench = build.bench();
        int count = bench.scaled(1_000_000);
        // A check's steps may be half a minute apart.
        Duration time = bench.duration(Duration.ofMinutes(3)).dividedBy(checks ? 1 : 3);
        Database source = bench.copyOf(FirstLoad.table(build, count));
        try (RunningCopy running =
                        RunningCopy.load(build, source, checks ? "verify_every: 1s," : "verify_every: never,");
                Session session = source.session()) {
            // The check starts meanwhile, and the statistics of the first load come in.
            Wait.millis(15_000);
            long read = session.number(ROWS_READ);
            Duration cpu = bench.source().cpuTime();
            Wait.nanos(time.toNanos());
            cpu = bench.source().cpuTime().minus(cpu);
            read = session.number(ROWS_READ) - read;
            running.worker().requireAlive();
            if (checks && read == 0) {
                throw new IllegalStateException("The run doesn't count: no check read the table; raise --duration");
            }
            round.record(
                    Metric.cost("The source's processor time, with " + Rows.SMALL.describe(count), "% of a core"),
                    100.0 * cpu.toMillis() / time.toMillis());
            if (checks) {
                round.record(
                        new Metric("Rows that the check reads in the source", "rows/s", true),
                        read * 1e3 / time.toMillis());
            }
        }
    }
}
