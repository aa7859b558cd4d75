package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.util.List;
import java.util.Random;

/**
 * Takes the changes of {@code orders} with {@code receive}, and writes each to a table in the transaction of its {@code ack}. It
 * stalls, rolls back and dies on purpose. One thread calls it.
 */
record SqlConsumer(Random random, Tally tally) {
    static final String SCHEMA = """
            CREATE TABLE consumed (position bigserial, event_id bigint, op text, key bigint, version bigint);
            SELECT rowpost.create_queue('sql', keep_processed => '10 seconds');
            SELECT rowpost.capture('sql', 'orders')""";

    private static final int LEASE_MILLIS = 1000;
    private static final String RECEIVE = """
            SELECT receipt, format('(%%s, %%L, %%s, %%s)', id, op, key ->> 'id', coalesce(after, before) ->> 'version')
            FROM rowpost.receive('sql', 50, '%d ms')""".formatted(LEASE_MILLIS);

    /** Receives in the transaction that does the work. */
    void inOneTransaction(Session source) {
        source.run("BEGIN");
        List<String> events = source.lines(RECEIVE);
        finish(source, events);
    }

    /** Commits the lease first. */
    void withLease(Session source) {
        List<String> events = source.lines(RECEIVE);
        if (!events.isEmpty() && random.nextInt(30) == 0) {
            tally.add(
                    "nacks", source.number("SELECT rowpost.nack('sql', ?::text[], 'not now', '0')", receipts(events)));
            return;
        }
        source.run("BEGIN");
        finish(source, events);
    }

    private void finish(Session source, List<String> events) {
        if (events.isEmpty()) {
            source.run("COMMIT");
            return;
        }
        int fault = random.nextInt(60);
        if (fault == 0) {
            tally.add("consumer stalls");
            Wait.millis(LEASE_MILLIS * 3 / 2);
        }
        source.run("INSERT INTO consumed (event_id, op, key, version) VALUES " + String.join(", ", column(events, 1)));
        long good = source.number("SELECT rowpost.ack('sql', ?::text[])", receipts(events));
        if (fault == 1) {
            tally.add("consumer deaths");
            source.run("SELECT pg_terminate_backend(pg_backend_pid())");
        }
        boolean commits = good == events.size() && fault > 3;
        tally.add("consumer rollbacks", commits ? 0 : 1);
        source.run(commits ? "COMMIT" : "ROLLBACK");
    }

    /** What has committed, in the order of writing. A key's next event is received only after that commit. */
    static List<Delivery> history(Session source) {
        return source.lines("SELECT event_id, op, key, version FROM consumed ORDER BY position").stream()
                .map(Delivery::ofColumns)
                .toList();
    }

    private static String receipts(List<String> events) {
        return "{" + String.join(",", column(events, 0)) + "}";
    }

    private static List<String> column(List<String> events, int index) {
        return events.stream().map(event -> event.split("\\|", -1)[index]).toList();
    }
}
