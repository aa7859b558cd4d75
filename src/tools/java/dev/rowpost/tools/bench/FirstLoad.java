package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/** Backfill and verify, beside the quickest way to copy a table that nobody writes to. */
final class FirstLoad {
    private static final String WAL_POSITION = "SELECT pg_current_wal_insert_lsn() - '0/0'";

    private FirstLoad() {}

    static void run(Bench bench, int fullSize) throws Exception {
        int count = bench.scaled(fullSize);
        Metric backfill = Metric.cost("Backfill of " + Rows.SMALL.describe(count) + ", less start-up", "s");
        Metric verify = Metric.cost("Verify of " + Rows.SMALL.describe(count) + ", less start-up", "s");
        bench.compare(
                build -> round -> {
                    double verifyStartUp = verifyStartUp(build);
                    Database source = table(build, round.share(count))
                            .run("SELECT rowpost.create_queue('q')")
                            .run("SELECT rowpost.capture('q', 'items')")
                            .run("SELECT rowpost.backfill('q')")
                            .run("CHECKPOINT");
                    Database copy = bench.emptyCopy();
                    Backlog backlog = new Backlog(build, source);
                    Backlog.startUp(build);
                    long wal = source.number(WAL_POSITION);
                    double loading = backlog.drain(Backlog.postgresSink(copy));
                    round.record(
                            Metric.cost("WAL on the source for a backfilled row", "bytes"),
                            (source.number(WAL_POSITION) - wal) / (double) count);
                    Rows.requireEqual(source, copy);
                    Path config = backlog.config(Backlog.postgresSink(copy));
                    round.record(backfill, loading);
                    round.record(verify, Backlog.less(verifyStartUp, build.jar().time(config, "verify", "q")));
                    source.run("SELECT rowpost.drop_queue('q')");
                    copy.drop();
                },
                new Contestant("COPY pipe", round -> {
                    Database source =
                            table(bench.builds().get(0), round.share(count)).run("CHECKPOINT");
                    Database copy = bench.emptyCopy();
                    double seconds = pipe(source, copy);
                    Rows.requireEqual(source, copy);
                    round.record(backfill, seconds);
                    round.record(verify, seconds);
                    copy.drop();
                }));
    }

    private static double verifyStartUp(Build build) throws Exception {
        Bench bench = build.bench();
        return bench.shared(List.of("verify start-up", build.name()), Double.class, () -> {
            try (Backlog empty = new Backlog(build, Backlog.captured(build))) {
                return Backlog.quickest(build, empty.config(Backlog.postgresSink(bench.emptyCopy())), "verify", "q");
            }
        });
    }

    /** A migrated database with this many rows in {@code items}, which all scenarios share. */
    static Database table(Build build, int count) throws Exception {
        return build.bench().shared(List.of("table", build.name(), count), Database.class, () -> {
            Database database = build.migrated().run(Rows.TABLE);
            Rows.SMALL.load(database, count);
            return database.run("VACUUM ANALYZE");
        });
    }

    /** Returns the seconds that it takes to copy {@code items}. */
    static double pipe(Database source, Database copy) throws SQLException, IOException {
        try (Session from = source.session();
                Session to = copy.session()) {
            long start = System.nanoTime();
            try (OutputStream out = new BufferedOutputStream(
                    new PGCopyOutputStream(to.connection().unwrap(PGConnection.class), "COPY items FROM STDIN"),
                    1 << 16)) {
                from.connection().unwrap(PGConnection.class).getCopyAPI().copyOut("COPY items TO STDOUT", out);
            }
            return (System.nanoTime() - start) / 1e9;
        }
    }
}
