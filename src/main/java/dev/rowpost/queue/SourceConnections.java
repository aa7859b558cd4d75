package dev.rowpost.queue;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import java.util.function.IntUnaryOperator;
import javax.sql.DataSource;
import org.jooq.DSLContext;

/** The connections to the source that a worker's queues share. Past the limit, transactions wait for their turn. */
public final class SourceConnections {
    private static final int SHARE_OF_SERVER = 4;

    private final DataSource source;
    private final Semaphore permits = new Semaphore(1, true);
    private final IntUnaryOperator limitFromDefault;
    private boolean limitKnown;

    /**
     * Allows one connection until that has asked the server for its {@code max_connections}.
     *
     * @param limitFromDefault is given a quarter of that setting, once, and returns the limit
     */
    public SourceConnections(DataSource source, IntUnaryOperator limitFromDefault) {
        this.source = source;
        this.limitFromDefault = limitFromDefault;
    }

    /** Call {@link #release()} after closing it. */
    Connection acquire() {
        permits.acquireUninterruptibly();
        try {
            return source.getConnection();
        } catch (SQLException e) {
            permits.release();
            throw Transaction.failure(e);
        } catch (RuntimeException | Error e) {
            permits.release();
            throw e;
        }
    }

    void release() {
        permits.release();
    }

    synchronized void learnLimit(DSLContext sql) {
        if (!limitKnown) {
            int ofServer = sql.fetchSingle("SELECT current_setting('max_connections')::integer")
                    .get(0, Integer.class);
            permits.release(Math.max(1, limitFromDefault.applyAsInt(ofServer / SHARE_OF_SERVER)) - 1);
            limitKnown = true;
        }
    }
}
