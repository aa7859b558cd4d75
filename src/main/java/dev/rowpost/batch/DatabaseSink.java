package dev.rowpost.batch;

import java.sql.SQLException;

/** A copy sink whose destination has transactions and constraints. The worker gives it joint claims and chunks. */
public interface DatabaseSink extends ChunkSink {
    /** Inserts all of a chunk's rows or none. */
    @Override
    boolean load(Chunk chunk) throws SQLException;
}
