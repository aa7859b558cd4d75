package dev.rowpost.postgres;

import dev.rowpost.api.Batch;
import java.sql.Connection;
import java.sql.SQLException;

/** A worker's batch, which can answer the built-in sinks' questions about its source. */
public interface SourceBatch extends Batch {
    /** Whether a connection of the sink's own leads to the source database, by whatever address. */
    boolean isSource(Connection connection) throws SQLException;

    /**
     * Asks the source whether {@code seq} is a later event of the key at this position, and isn't marked yet. A sink
     * that finds such a version in its destination knows that an attempt before a crash got further than this one.
     */
    boolean isFollowedBy(int index, long seq);
}
