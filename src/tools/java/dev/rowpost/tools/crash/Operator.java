package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Requeues and backfills while all else goes on, and watches segments being emptied. One thread calls it. */
final class Operator {
    private static final long BACKFILL_EVERY_NANOS = 90_000_000_000L;

    /** A backfill of the schema {@code shop} could hide a repair that never came. One of {@code bank} would show parts of transactions. */
    private static final String BACKFILL =
            "SELECT rowpost.backfill(queue, source::regclass) FROM rowpost.captures WHERE source LIKE 'public.%'";

    private final Tally tally;
    private final Verdict verdict;
    private final Map<String, String> files = new HashMap<>();
    private long nextBackfill = System.nanoTime();

    Operator(Tally tally, Verdict verdict) {
        this.tally = tally;
        this.verdict = verdict;
    }

    void step(Session source) {
        List<String> failed = source.lines(
                "SELECT queue, id, last_error FROM rowpost.events WHERE status = 'failed' AND queue NOT IN ('hook', 'customers') LIMIT 1");
        if (!failed.isEmpty()) {
            verdict.add(Verdict.Breach.FAILED_EVENT, failed.get(0));
        }
        for (String queue : failed.isEmpty()
                ? List.of("hook", Customers.QUEUE)
                : source.lines("SELECT queue FROM rowpost.queues")) {
            tally.add("requeued events", source.number("SELECT rowpost.requeue(?)", queue));
        }
        if (System.nanoTime() - nextBackfill >= 0
                && source.number(
                                "SELECT count(*) FROM rowpost.backfills WHERE state = 'running' AND source::text NOT LIKE 'shop.%'")
                        == 0) {
            tally.add("backfills", source.lines(BACKFILL).size());
            nextBackfill = System.nanoTime() + BACKFILL_EVERY_NANOS;
        }
        // TRUNCATE gives a table a new file.
        for (String line : source.lines(
                "SELECT oid, relfilenode FROM pg_class WHERE relkind = 'r' AND relnamespace::regnamespace::text LIKE 'rowpost%'")) {
            String before = files.put(line.substring(0, line.indexOf('|')), line);
            tally.add("segments emptied", before == null || before.equals(line) ? 0 : 1);
        }
    }
}
