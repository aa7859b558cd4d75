package dev.rowpost.queue;

import java.util.concurrent.TimeUnit;
import org.jooq.Record;

/** A cheap test of whether DDL has committed in a database. One serves all of a worker's queues, on one thread. */
public final class CatalogWatch {
    /** While the snapshot is the same, no transaction has ended on the whole server, and the catalog isn't read. */
    private static final String STAMP = """
            SELECT snapshot, CASE WHEN snapshot <> ? THEN rowpost._catalog_stamp() END,
                (extract(epoch FROM clock_timestamp() - statement_timestamp()) * 1e9)::bigint
            FROM CAST(pg_current_snapshot() AS text) snapshot""";

    /** The tests take at most a hundredth of the server's time, so a very large catalog is tested less often. */
    private static final int PAUSE_PER_TEST_TIME = 100;

    /** Unused time is saved up to this much, so that one slow test delays no other. */
    private static final long MAX_SAVED_NANOS = TimeUnit.SECONDS.toNanos(30);

    private String snapshot = "";
    private String stamp = "";
    private long notBefore = System.nanoTime() - MAX_SAVED_NANOS;

    /** Whether the catalog may have changed since the last call. Any queue of the database will do. */
    public boolean hasChanged(QueueStore store) {
        long saved = System.nanoTime() - notBefore;
        if (saved < 0) {
            return false;
        }
        Record row = store.step(STAMP, snapshot).get(0);
        notBefore += Math.max(0, saved - MAX_SAVED_NANOS) + PAUSE_PER_TEST_TIME * row.get(2, Long.class);
        snapshot = row.get(0, String.class);
        String now = row.get(1, String.class);
        if (now == null || now.equals(stamp)) {
            return false;
        }
        stamp = now;
        return true;
    }
}
