package dev.rowpost.sink.postgres;

import dev.rowpost.api.SourceDatabase;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The target's list of the events that it has applied to tables with no key. A row is written in the transaction that applies its
 * events, and goes once the source has marked them. So an event that comes again after a crash is skipped. The caller holds the fence,
 * and gives events by rising id.
 *
 * @param queue the first of the queue's fences
 */
record AppliedEvents(SqlSession session, long queue) {
    private static final String TABLE = "rowpost_target.applied_events";
    private static final String CREATE = """
            CREATE TABLE %s (queue bigint, batch bigint GENERATED ALWAYS AS IDENTITY, first_event bigint NOT NULL,
                last_event bigint NOT NULL, events bigint[] NOT NULL, PRIMARY KEY (queue, batch))""".formatted(TABLE);
    private static final String STATE = """
            SELECT n.oid IS NOT NULL, c.oid IS NOT NULL, pg_catalog.quote_ident(current_user), pg_catalog.has_table_privilege(c.oid, 'SELECT'),
                CASE WHEN n.oid IS NULL THEN pg_catalog.has_database_privilege(pg_catalog.current_database(), 'CREATE')
                    WHEN c.oid IS NULL THEN pg_catalog.has_schema_privilege(n.oid, 'CREATE')
                    ELSE pg_catalog.has_table_privilege(c.oid, 'INSERT') AND pg_catalog.has_table_privilege(c.oid, 'DELETE') END
            FROM (SELECT) one LEFT JOIN pg_catalog.pg_namespace n ON nspname = 'rowpost_target'
            LEFT JOIN pg_catalog.pg_class c ON relnamespace = n.oid AND relname = 'applied_events'""";
    private static final int ROWS_AT_ONCE = 16;

    private record Applied(long batch, List<Long> events) {}

    private record State(boolean hasSchema, boolean hasTable, String role, boolean mayRead, boolean mayWrite) {}

    /** Whether the copy has any event that the source hasn't marked. */
    boolean anyUnmarked(SourceDatabase source) throws SQLException {
        State state = state();
        if (state.hasTable() && !state.mayRead()) {
            throw lacksRights(
                    "GRANT USAGE ON SCHEMA rowpost_target TO %1$s; GRANT SELECT ON " + TABLE + " TO %1$s", state);
        }
        return state.hasTable() && findUnmarked(source, false);
    }

    /** Creates the list, or forgets what is marked. Call it before the claim marks any such event. Returns whether any event is left. */
    boolean open(SourceDatabase source) throws SQLException {
        State state = state();
        if (!state.mayWrite() || (state.hasTable() && !state.mayRead())) {
            throw lacksRights(
                    !state.hasSchema()
                            ? "CREATE SCHEMA rowpost_target AUTHORIZATION %s"
                            : !state.hasTable()
                                    ? "GRANT USAGE, CREATE ON SCHEMA rowpost_target TO %s"
                                    : "GRANT USAGE ON SCHEMA rowpost_target TO %1$s; GRANT SELECT, INSERT, DELETE ON "
                                            + TABLE + " TO %1$s",
                    state);
        } else if (!state.hasTable()) {
            session.run((state.hasSchema() ? "" : "CREATE SCHEMA rowpost_target; ") + CREATE);
        }
        return findUnmarked(source, true);
    }

    private State state() throws SQLException {
        return session.query(
                        STATE,
                        List.of(),
                        row -> new State(
                                row.getBoolean(1),
                                row.getBoolean(2),
                                row.getString(3),
                                row.getBoolean(4),
                                row.getBoolean(5)))
                .get(0);
    }

    private static RuntimeException lacksRights(String fix, State state) {
        return Failures.outage(
                "for tables with no key, the role " + state.role() + " needs the target's table " + TABLE,
                "",
                fix.formatted(state.role()));
    }

    private boolean findUnmarked(SourceDatabase source, boolean forgetMarked) throws SQLException {
        String next = "SELECT batch, events FROM " + TABLE + " WHERE queue = ? AND batch > ? ORDER BY batch LIMIT "
                + ROWS_AT_ONCE;
        boolean anyLeft = false;
        for (long after = 0; ; ) {
            List<Applied> rows =
                    session.query(next, List.of(queue, after), row -> new Applied(row.getLong(1), ids(row, 2)));
            for (Applied row : rows) {
                List<Long> left = source.transact(connection -> new SqlSession(connection)
                        .query(
                                "SELECT rowpost._undelivered_among(?, ?)",
                                List.of(source.queue(), array(row.events())),
                                found -> ids(found, 1))
                        .get(0));
                if (left.isEmpty() && forgetMarked) {
                    session.rows("DELETE FROM " + TABLE + " WHERE queue = ? AND batch = ?", queue, row.batch());
                }
                anyLeft |= !left.isEmpty();
                after = row.batch();
            }
            if (rows.size() < ROWS_AT_ONCE) {
                return anyLeft;
            }
        }
    }

    Set<Long> among(List<Long> events) throws SQLException {
        String sql = """
                SELECT pg_catalog.unnest(events) FROM %s WHERE queue = ? AND last_event >= ? AND first_event <= ?
                INTERSECT SELECT pg_catalog.unnest(?::int8[])""".formatted(TABLE);
        return new HashSet<>(session.query(
                sql,
                List.of(queue, events.get(0), events.get(events.size() - 1), array(events)),
                row -> row.getLong(1)));
    }

    void add(List<Long> events) throws SQLException {
        if (!events.isEmpty()) {
            session.rows(
                    "INSERT INTO " + TABLE + " (queue, first_event, last_event, events) VALUES (?, ?, ?, ?)",
                    queue,
                    events.get(0),
                    events.get(events.size() - 1),
                    array(events));
        }
    }

    private static long[] array(List<Long> ids) {
        return ids.stream().mapToLong(id -> id).toArray();
    }

    private static List<Long> ids(ResultSet row, int column) throws SQLException {
        return List.of((Long[]) row.getArray(column).getArray());
    }
}
