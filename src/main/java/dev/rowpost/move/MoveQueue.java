package dev.rowpost.move;

import dev.rowpost.monitor.Problem;
import dev.rowpost.monitor.Views;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/** The move's queue in the source. */
record MoveQueue(SqlSession source) {
    /** How far the backfills are. A repair after DDL counts as a table that isn't done. */
    record Load(long rows, long rowsExpected, long tables, long tablesDone, boolean isRepairing) {
        boolean isDone() {
            return tablesDone == tables && !isRepairing;
        }
    }

    private static final String NAME = Quote.literal(MoveRecord.QUEUE);
    private static final String ID = "SELECT id FROM rowpost._queue WHERE name = " + NAME;

    /** The last backfill of each table that still exists. */
    private static final String BACKFILLS = """
            (SELECT DISTINCT ON (c.id) c.source, b.* FROM rowpost._capture c JOIN rowpost._backfill b ON b.capture_id = c.id
            JOIN pg_class r ON r.oid = c.source WHERE c.active AND c.queue_id = (%s) ORDER BY c.id, b.id DESC) b""".formatted(ID);

    private static final String LOAD = """
            SELECT sum(rows_sent), sum(CASE state WHEN 'running' THEN greatest(rows_sent, rows_estimated) ELSE rows_sent END),
                count(*), count(*) FILTER (WHERE state = 'done'),
                EXISTS (SELECT FROM rowpost.repairs WHERE queue = %s AND state = 'running') FROM %s""".formatted(NAME, BACKFILLS);
    private static final String STOPPED = " FROM " + BACKFILLS + " WHERE state IN ('failed', 'cancelled')";
    private static final String UNCAPTURED = """
            SELECT source, reason FROM rowpost.capture_schema(?, ?)
            WHERE NOT captured AND (SELECT relkind FROM pg_class WHERE oid = to_regclass(source)) <> 'f'""";

    /**
     * Creates the queue, captures the tables and asks for their backfills, in one transaction. The target learns the
     * queue's {@code uid} before that commits, so a queue that it doesn't know is never this move's.
     */
    void create(SqlSession target, Scope scope, Findings findings) throws SQLException {
        source.write(() -> {
            source.run("SELECT rowpost._lock_installation()");
            String existing = MoveRecord.queueUid(source);
            if (!existing.isEmpty()) {
                if (!target.read(() -> MoveRecord.read(target)).orElseThrow().isFrom(source)) {
                    findings.add("another move has begun from this source", "Let it finish, or drop its queue.");
                }
                return true;
            }
            source.rows("SELECT rowpost.create_queue(?)", MoveRecord.QUEUE);
            String uid = MoveRecord.queueUid(source);
            target.write(() -> {
                target.run("SET LOCAL synchronous_commit = on");
                MoveRecord.saveQueue(target, uid);
                return true;
            });
            for (String schema : scope.schemas().isEmpty() ? List.of("*") : scope.schemas()) {
                for (List<String> row : source.rows(UNCAPTURED, MoveRecord.QUEUE, schema)) {
                    findings.add(
                            "the table " + row.get(0) + " can't be captured: " + row.get(1),
                            "Change that in the source.");
                }
            }
            if (findings.isClear()) {
                source.run(
                        "SELECT rowpost.backfill(%1$s) WHERE EXISTS (SELECT FROM rowpost.captures WHERE queue = %1$s)"
                                .formatted(NAME));
            } else {
                source.connection().rollback();
            }
            return true;
        });
    }

    /** Tries again whatever has failed in an earlier run. */
    void retry() throws SQLException {
        source.write(() -> source.rows("SELECT rowpost.backfill(" + NAME + ", source)" + STOPPED));
        source.write(() -> source.rows("SELECT rowpost.requeue(" + NAME + ")"));
    }

    Load load() throws SQLException {
        return source.read(() -> source.query(
                        LOAD,
                        List.of(),
                        row -> new Load(
                                row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getBoolean(5))))
                .get(0);
    }

    /** The highest id among the events that are undelivered now, or 0. */
    long newestEvent() throws SQLException {
        return Long.parseLong(source.read(() -> source.firstText("SELECT coalesce(max(id), 0) FROM " + undelivered())));
    }

    boolean hasEventsUpTo(long id) throws SQLException {
        return !source.read(() -> source.rows("SELECT FROM " + undelivered() + " WHERE id <= ? LIMIT 1", id))
                .isEmpty();
    }

    /** Adds what no waiting will end: a backfill or an event that has failed. */
    void findFailures(Findings findings) throws SQLException {
        for (List<String> row : source.read(() -> source.rows("SELECT source, state, last_error" + STOPPED))) {
            findings.add("the load of %s is %s: %s".formatted(row.get(0), row.get(1), row.get(2)), "Remove the cause.");
        }
        if (!source.read(() -> source.rows(
                        "SELECT FROM rowpost._parked_" + source.firstText(ID) + " WHERE status = 'failed' LIMIT 1"))
                .isEmpty()) {
            problems()
                    .forEach(one -> findings.add(
                            one.problem(), Objects.requireNonNullElse(one.steps(), "See rowpost doctor.")));
            if (findings.isClear()) {
                findings.add("the target has refused rows", "See rowpost doctor.");
            }
        }
    }

    List<Problem> problems() throws SQLException {
        int timeout = source.connection().getNetworkTimeout();
        List<Problem> all = new Views(source.connection()).problems();
        source.connection().setNetworkTimeout(Runnable::run, timeout);
        return all.stream()
                .filter(one -> one.needsAction() && MoveRecord.QUEUE.equals(one.queue()))
                .toList();
    }

    private String undelivered() throws SQLException {
        return "(SELECT id FROM rowpost._pending_%1$s UNION ALL SELECT id FROM rowpost._parked_%1$s) e"
                .formatted(source.firstText(ID));
    }
}
