package dev.rowpost.verify;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.Load;
import dev.rowpost.queue.WholeTable;
import dev.rowpost.verify.Difference.Kind;
import java.sql.SQLException;
import java.time.Duration;

/** Compares a table that has no key with its copy, by counting equal rows. Delivery waits meanwhile. It shows no row, since each is all data. */
record WholeComparison(WholeTable source, Table table, Chunk.Loader copy, VerifyOptions options) {
    private static final Duration LEAST_TIME = Duration.ofMinutes(1);
    private static final long PAUSE_MILLIS = 50;
    private static final int LOCK_TRIES = 20;

    Findings run(Chunk.Remedy remedy) throws SQLException, InterruptedException {
        Findings findings = new Findings(table, 0);
        WholeTable.Undelivered events = awaitDelivery();
        try (VerifyOptions.Meter meter = options.progress().apply("Reading " + table.name())) {
            Chunk.Counts found = reconcile(remedy);
            meter.update(found.sourceRows(), found.sourceRows());
            findings.setRows(found.sourceRows(), found.copyRows());
            findings.add(Kind.MISSING, found.missing());
            findings.add(Kind.EXTRA, found.extra());
            findings.add(Kind.DIFFERENT, found.altered() + events.failed());
            findings.addWaiting(events.waiting());
        }
        return findings;
    }

    /** Waits for the events that there are now, as long as they get fewer. Returns those that are left. */
    private WholeTable.Undelivered awaitDelivery() throws InterruptedException {
        WholeTable.Undelivered first = source.undelivered(Long.MAX_VALUE);
        WholeTable.Undelivered left = first;
        for (long movedAt = System.nanoTime();
                left.waiting() > 0
                        && System.nanoTime() - movedAt < options.maxWait().toNanos(); ) {
            Thread.sleep(PAUSE_MILLIS);
            long before = left.waiting();
            left = source.undelivered(first.newest());
            movedAt = left.waiting() < before ? System.nanoTime() : movedAt;
        }
        return left;
    }

    private Chunk.Counts reconcile(Chunk.Remedy remedy) throws SQLException, InterruptedException {
        for (int tries = 1; ; tries++) {
            try (Load load = source.begin(null, LEAST_TIME)
                    .orElseThrow(() -> new IllegalStateException(
                            "the columns of " + table.name() + " changed meanwhile; run verify again"))) {
                return copy.reconcile(load, found -> remedy);
            } catch (SQLException | RuntimeException e) {
                if (tries == LOCK_TRIES || !PostgresErrors.isBusy(e)) {
                    throw e;
                }
            }
            Thread.sleep(PAUSE_MILLIS);
        }
    }
}
