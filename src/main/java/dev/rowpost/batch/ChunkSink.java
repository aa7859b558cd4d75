package dev.rowpost.batch;

import dev.rowpost.api.Sink;
import java.io.IOException;
import java.sql.SQLException;

/** A copy sink that can take a backfill's rows without events. */
public interface ChunkSink extends Sink {
    /**
     * Adds the chunk's rows to the copy, and changes no row that is there. If it returns false or throws, all rows go
     * through the queue, which finds the one at fault.
     */
    boolean load(Chunk chunk) throws SQLException, IOException;
}
