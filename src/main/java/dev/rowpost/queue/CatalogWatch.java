package dev.rowpost.queue;

import java.time.Duration;
import org.jooq.Record;

/** A cheap test of whether DDL has committed in a database. One serves all of a worker's queues, on one thread. */
public final class CatalogWatch {
    /** While the snapshot is the same, no transaction has ended on the whole server, and the catalog isn't read. */
    private static final String STAMP = """
            SELECT snapshot, CASE WHEN snapshot <> ? THEN rowpost._catalog_stamp() END,
                (extract(epoch FROM clock_timestamp() - statement_timestamp()) * 1e9)::bigint
            FROM CAST(pg_current_snapshot() AS text) snapshot""";

    /** A very large catalog is tested less often. */
    private final ServerTimeBudget budget = new ServerTimeBudget(1, Duration.ofSeconds(30), Duration.ofHours(1));

    private String snapshot = "";
    private String stamp = "";

    /** Whether the catalog may have changed since the last call. Any queue of the database will do. */
    public boolean hasChanged(QueueStore store) {
        if (!budget.isAvailable()) {
            return false;
        }
        Record row = store.step(STAMP, snapshot).get(0);
        budget.spend(Duration.ofNanos(row.get(2, Long.class)));
        snapshot = row.get(0, String.class);
        String now = row.get(1, String.class);
        if (now == null || now.equals(stamp)) {
            return false;
        }
        stamp = now;
        return true;
    }
}
