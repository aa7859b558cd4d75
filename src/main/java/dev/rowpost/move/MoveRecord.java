package dev.rowpost.move;

import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The one row of {@code rowpost_target.move}, which is all that a move stores besides its queue. Each method runs in the
 * caller's transaction.
 *
 * @param source the name and OID of the source database, which identify it until it has the queue
 * @param queueUid the {@code uid} of the move's queue, or an empty text before there is one
 * @param createdSchema whether the move created {@code rowpost_target}. Otherwise other queues' sinks use it too.
 */
record MoveRecord(MoveState state, Scope scope, String source, String queueUid, boolean createdSchema) {
    static final String QUEUE = "move";

    private static final String CREATE = """
            CREATE SCHEMA IF NOT EXISTS rowpost_target;
            CREATE TABLE rowpost_target.move (
                only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
                state          text NOT NULL CHECK (state IN (%s)),
                schemas        text[] NOT NULL,
                source         text NOT NULL,
                queue_uid      uuid CHECK (queue_uid IS NOT NULL OR state = 'capturing'),
                created_schema boolean NOT NULL);
            COMMENT ON TABLE rowpost_target.move IS 'The state of rowpost move. rowpost uninstall --to removes it.'""".formatted(
            Stream.of(MoveState.values()).map(one -> Quote.literal(one.word())).collect(Collectors.joining(", ")));

    static Optional<MoveRecord> read(SqlSession target) throws SQLException {
        if (target.firstText("SELECT to_regclass('rowpost_target.move')").isEmpty()) {
            return Optional.empty();
        }
        return target
                .query(
                        "SELECT state, schemas, source, coalesce(queue_uid::text, ''), created_schema FROM rowpost_target.move",
                        List.of(),
                        row -> new MoveRecord(
                                MoveState.of(row.getString(1)),
                                new Scope(SqlSession.texts(row, 2)),
                                row.getString(3),
                                row.getString(4),
                                row.getBoolean(5)))
                .stream()
                .findFirst();
    }

    static void create(SqlSession target, Scope scope, String source) throws SQLException {
        boolean isNew =
                target.firstText("SELECT to_regnamespace('rowpost_target')").isEmpty();
        target.run(CREATE);
        target.rows(
                "INSERT INTO rowpost_target.move (state, schemas, source, created_schema) VALUES ('capturing', ?, ?, ?)",
                scope.schemas().toArray(String[]::new),
                source,
                isNew);
    }

    /** Returns false, having changed nothing, if the state isn't {@code from}. */
    static boolean change(SqlSession target, MoveState from, MoveState to) throws SQLException {
        return !target.rows(
                        "UPDATE rowpost_target.move SET state = ? WHERE state = ? RETURNING 1", to.word(), from.word())
                .isEmpty();
    }

    static void saveQueue(SqlSession target, String uid) throws SQLException {
        target.rows("UPDATE rowpost_target.move SET queue_uid = ?::uuid WHERE state = 'capturing'", uid);
    }

    static String sourceName(SqlSession source) throws SQLException {
        return source.firstText(
                "SELECT format('%s (OID %s)', datname, oid) FROM pg_database WHERE datname = current_database()");
    }

    /** That of the source's queue named {@link #QUEUE}, or an empty text if it has none. */
    static String queueUid(SqlSession source) throws SQLException {
        return source.firstText("SELECT to_regclass('rowpost._queue')").isEmpty()
                ? ""
                : source.firstText("SELECT uid FROM rowpost._queue WHERE name = " + Quote.literal(QUEUE));
    }

    /** Whether this move is from that database, and still has its queue there if it has had one. */
    boolean isFrom(SqlSession database) throws SQLException {
        String uid = queueUid(database);
        return uid.isEmpty()
                ? state == MoveState.CAPTURING && source.equals(sourceName(database))
                : uid.equals(queueUid);
    }
}
