package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.util.concurrent.CompletableFuture;

/** Polls an empty {@code items} while one transaction is copied to it, and counts the rows of the first snapshot that has any. */
final class FirstVisibleRows implements AutoCloseable {
    private static final int PROBES = 1000;
    private static final long PAUSE_MILLIS = 50;

    /** Counting would read all uncommitted rows each time, and slow the copy. So it waits until one of some evenly spread ids shows. */
    private static final String COUNT = """
            SELECT CASE WHEN EXISTS (SELECT FROM items WHERE id = ANY (ARRAY(SELECT generate_series(1::bigint, ?, ?))))
                THEN (SELECT count(*) FROM items) ELSE 0 END""";

    private final int rows;
    private final CompletableFuture<Long> firstCount;
    private volatile boolean closed;

    /** Starts the reads. The transaction has the ids 1 to rows. */
    FirstVisibleRows(Database copy, int rows) {
        this.rows = rows;
        firstCount = CompletableFuture.supplyAsync(() -> poll(copy), task -> new Thread(task).start());
    }

    /** Call it once the copy is complete. Refuses a run in which the reader saw part of the transaction. */
    void requireWhole() {
        closed = true;
        long seen = firstCount.join();
        if (seen != rows) {
            throw new IllegalStateException(
                    "The run doesn't count: a reader of the copy saw %s of a transaction's %s rows"
                            .formatted(Rows.count((int) seen), Rows.count(rows)));
        }
    }

    private long poll(Database copy) {
        try (Session session = copy.session()) {
            // The statistics have no uncommitted rows, so the planner may take the table for empty.
            session.run("SET enable_seqscan = off").run("SET jit = off");
            while (true) {
                boolean isLastRead = closed;
                long seen = session.number(COUNT, rows, Math.max(1, rows / PROBES));
                if (seen > 0 || isLastRead) {
                    return seen;
                }
                Wait.millis(PAUSE_MILLIS);
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        firstCount.join();
    }
}
