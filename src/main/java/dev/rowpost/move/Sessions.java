package dev.rowpost.move;

import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.postgresql.PGConnection;

/** Opens sessions, and ends them all together. Any thread may close it. */
final class Sessions implements AutoCloseable {
    private final List<SqlSession> open = new ArrayList<>();
    private boolean closed;

    SqlSession open(PostgresUrl url) throws SQLException {
        SqlSession session = SqlSession.open(url.dataSource());
        synchronized (this) {
            if (!closed) {
                open.add(session);
                return session;
            }
        }
        session.close();
        throw new CancellationException();
    }

    /** From now on the caller closes them. */
    synchronized void leaveOpen() {
        open.clear();
    }

    /** Also cancels their statements. The server would otherwise build an index to its end before it rolled that back. */
    synchronized void cancel() {
        closed = true;
        for (SqlSession session : open) {
            try {
                session.connection().unwrap(PGConnection.class).cancelQuery();
            } catch (SQLException e) {
                // It is closed already.
            }
            session.abort();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        open.forEach(SqlSession::close);
    }
}
