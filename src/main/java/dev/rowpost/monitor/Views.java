package dev.rowpost.monitor;

import dev.rowpost.postgres.SqlSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.util.List;
import java.util.Optional;

/**
 * Reads the public views, each in a short transaction of its own. It names the columns, because later releases add
 * some. It uses plain JDBC, because loading jOOQ takes longer than all the rest of {@code status}.
 */
public final class Views {
    private final Connection connection;

    public Views(Connection connection) {
        this.connection = connection;
    }

    public List<QueueStatus> queues() throws SQLException {
        return read(
                """
                SELECT queue, paused, lanes, pending, retrying, held, failed,
                       round(extract(epoch FROM oldest_pending_age), 3)::float8, bytes::bigint, outage,
                       views, unbuilt, replaying, awaiting_route, leased, scheduled, applying, applied,
                       endpoints_failing, endpoints_disabled, endpoints
                FROM rowpost.queues ORDER BY queue""",
                row -> new QueueStatus(
                        row.getString(1),
                        row.getBoolean(2),
                        row.getInt(3),
                        row.getLong(4),
                        row.getLong(5),
                        row.getLong(6),
                        row.getLong(7),
                        row.getObject(8, Double.class),
                        row.getLong(9),
                        row.getString(10),
                        SqlSession.texts(row, 11),
                        row.getLong(12),
                        row.getBoolean(13),
                        row.getLong(14),
                        row.getLong(15),
                        row.getLong(16),
                        row.getObject(17, Long.class),
                        row.getObject(18, Long.class),
                        row.getLong("endpoints_failing"),
                        row.getLong("endpoints_disabled"),
                        row.getLong("endpoints")));
    }

    /** Oldest first. */
    public List<BackfillStatus> backfills() throws SQLException {
        return read(
                """
                SELECT id, queue, source::text, state, rows_sent, rows_estimated::bigint, last_error, rows_failed, share_done,
                       rows_waiting
                FROM rowpost.backfills ORDER BY id""",
                row -> new BackfillStatus(
                        row.getLong(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        row.getLong(5),
                        row.getObject(6, Long.class),
                        row.getString(7),
                        row.getLong(8),
                        row.getObject(9, Double.class),
                        row.getLong(10)));
    }

    /** Oldest first. */
    public List<RepairStatus> repairs() throws SQLException {
        return read(
                """
                SELECT queue, source, cause, state, share_done::float8, rows_repaired, rows_extra, started_at, finished_at,
                       last_error, coalesce(finished_at > now() - interval '1 day', true)
                FROM rowpost.repairs ORDER BY started_at""",
                row -> new RepairStatus(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        row.getDouble(5),
                        row.getLong(6),
                        row.getLong(7),
                        row.getTimestamp(8).toInstant(),
                        Optional.ofNullable(row.getTimestamp(9))
                                .map(Timestamp::toInstant)
                                .orElse(null),
                        row.getString(10),
                        row.getBoolean(11)));
    }

    /** Worst first. */
    public List<Problem> problems() throws SQLException {
        List<Problem> problems = read(
                "SELECT severity, queue, problem, fix, fix_kind, next_step, alternative FROM rowpost.problems",
                row -> new Problem(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        row.getString(5),
                        row.getString(6),
                        row.getString(7)));
        problems.sort(Problem.WORST_FIRST);
        return problems;
    }

    public boolean isOnStandby() throws SQLException {
        return read("SELECT pg_catalog.pg_is_in_recovery()", row -> row.getBoolean(1))
                .get(0);
    }

    /** After a failure the caller closes the connection, which rolls back. */
    private <T> List<T> read(String sql, SqlSession.Reader<T> reader) throws SQLException {
        // The server's own timeout can't end a wait on a connection that has gone silent.
        connection.setNetworkTimeout(Runnable::run, 35_000);
        SqlSession session = new SqlSession(connection);
        // Under a SERIALIZABLE default, counting a queue could make the application's writes fail.
        session.run("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = '30s'");
        List<T> rows = session.query(sql, List.of(), reader);
        connection.commit();
        return rows;
    }
}
