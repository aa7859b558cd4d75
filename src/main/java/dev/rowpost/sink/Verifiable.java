package dev.rowpost.sink;

import dev.rowpost.api.Table;
import java.util.List;

/** A copy sink whose content can be read back. {@code check} is not called first, so that a broken copy can be read. */
public interface Verifiable {
    /**
     * Opens the copy of one table, changing nothing. A destination that the sink would create by itself, and that
     * doesn't exist yet, reads as empty.
     *
     * @param table the table under today's names
     * @param all every table of the queue, as {@code check} would get them
     * @throws dev.rowpost.api.SinkUnavailableException here or from the reader, if the destination can't be read
     * @throws dev.rowpost.api.ConfigurationException if the sink's options can't work for these tables
     */
    CopyReader read(Table table, List<Table> all);
}
