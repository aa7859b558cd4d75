package dev.rowpost.move;

import dev.rowpost.sink.DatabaseCopy;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.verify.VerifyOptions;
import dev.rowpost.worker.Assignment;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;

/** Compares every row of a move's copy, and repairs what differs. One meter counts the rows of all tables, on both sides. */
final class Verification implements VerifyOptions.Meter {
    private static final Duration MAX_WAIT = Duration.ofSeconds(30);

    private final MoveListener.Meter meter;
    private final long estimate;
    private long earlierTables;
    private long thisTable;

    Verification(MoveListener.Meter meter, long estimate) {
        this.meter = meter;
        this.estimate = estimate;
    }

    /** Closes the assignment's sink. Returns how many rows were repaired. */
    long run(DataSource source, Assignment assignment, Findings findings) throws SQLException, InterruptedException {
        try {
            QueueCopy copy = new QueueCopy(source, assignment.queue(), assignment.sink(), false);
            List<QueueCopy.Result> results =
                    copy.verify(null, QueueCopy.Mode.REPAIR, new VerifyOptions(MAX_WAIT, 0, table -> this));
            for (DatabaseCopy.Flaw flaw : copy.flaws(results)) {
                findings.add(flaw.problem(), "In the target: " + flaw.fix());
            }
            for (QueueCopy.Result result : results) {
                if (!result.clean()) {
                    findings.add(
                            "the copy of %s differs in %d rows after a repair, and %d are undelivered"
                                    .formatted(
                                            result.left().table().name(),
                                            result.left().differences(),
                                            result.left().waiting()),
                            "See rowpost doctor, and check that nothing else writes to the target.");
                }
            }
            return results.stream().mapToLong(QueueCopy.Result::queued).sum();
        } finally {
            assignment.sink().close();
        }
    }

    @Override
    public synchronized void update(long done, long tableEstimate) {
        thisTable = done;
        meter.update(earlierTables + done, estimate, "");
    }

    /** The end of one side of a table. */
    @Override
    public synchronized void close() {
        earlierTables += thisTable;
        thisTable = 0;
    }
}
