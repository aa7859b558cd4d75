package dev.rowpost.batch;

import dev.rowpost.api.Sink;
import java.sql.SQLException;

/** A copy sink whose destination has transactions and constraints. The worker gives it joint claims and chunks. */
public interface DatabaseSink extends Sink {
    /**
     * Inserts all of a chunk's rows or none. If it returns false or throws, the rows go through the queue, which finds the
     * one at fault.
     */
    boolean load(Chunk chunk) throws SQLException;
}
