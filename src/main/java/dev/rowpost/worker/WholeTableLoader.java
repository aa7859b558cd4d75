package dev.rowpost.worker;

import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.Load;
import dev.rowpost.queue.WholeTable;
import dev.rowpost.worker.flow.Durations;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads a table with no key into a copy. Its rows can't go through the queue, so one that the copy refuses ends the backfill. */
final class WholeTableLoader {
    private static final Logger LOG = LoggerFactory.getLogger(WholeTableLoader.class);

    /** The newest event that a backfill's table had when its turn came. */
    private record Awaited(long backfill, long event) {}

    private final Assignment assignment;
    private final WorkerResources shared;
    private @Nullable Awaited awaited;

    WholeTableLoader(Assignment assignment, WorkerResources shared) {
        this.assignment = assignment;
        this.shared = shared;
    }

    /** Returns whether it has loaded the table. One thread at a time calls it. */
    boolean load(WholeTable table, long backfill) {
        if (hasEarlierEvents(table, backfill)) {
            return false;
        }
        Instant began = shared.clock().instant();
        try (Load load = table.begin(backfill, assignment.claimTimeout()).orElse(null)) {
            if (load != null && assignment.sink().chunkLoader().orElseThrow().load(load)) {
                int rows = (int) Math.min(Integer.MAX_VALUE, load.finish());
                Duration took = Durations.since(began, shared.clock());
                shared.listener().batch(assignment.queue(), new BatchReport(rows, 0, 0, 0, took, Duration.ZERO));
                return true;
            }
        } catch (SQLException | IOException | RuntimeException e) {
            report(e, table, backfill);
        }
        table.store().refresh();
        return false;
    }

    /** The rows that such events delete would be loaded too, and their parents may have been gone when that table was loaded. */
    private boolean hasEarlierEvents(WholeTable table, long backfill) {
        if (awaited == null || awaited.backfill() != backfill) {
            awaited = new Awaited(backfill, table.undelivered(Long.MAX_VALUE).newest());
        }
        return table.undelivered(awaited.event()).pending() > 0;
    }

    private void report(Exception error, WholeTable table, long backfill) {
        if (error instanceof DataAccessException source && PostgresErrors.isConnectionLoss(error)) {
            throw source;
        }
        table.store().refresh();
        boolean wasAltered =
                !table.store().catalog().fingerprints().equals(table.catalog().fingerprints());
        if (wasAltered || StepErrors.passesByItself(error)) {
            return;
        }
        String cause = StepErrors.causeOf(error);
        LOG.warn("Queue {}: a table with no key could not be loaded: {}", assignment.queue(), cause);
        if (!(error instanceof SinkUnavailableException)
                || PostgresErrors.state(error).startsWith("42")) {
            table.store().failBackfill(backfill, cause);
        }
    }
}
