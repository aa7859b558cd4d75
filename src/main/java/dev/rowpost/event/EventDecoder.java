package dev.rowpost.event;

import dev.rowpost.api.Event;
import dev.rowpost.api.Op;
import dev.rowpost.api.Row;
import org.jspecify.annotations.Nullable;

/** Makes the events of one queue. It is thread-safe. It reads an image's names at once, and no value until asked. */
public final class EventDecoder {
    private final Envelope envelope;
    private final boolean forCopy;

    /**
     * Takes what all of the queue's events share.
     *
     * @param queue the queue's name
     * @param database the source database's name
     * @param quoteBigNumbers whether {@code bigint} and {@code numeric} values are strings in JSON
     * @param forCopy whether events describe today's table rather than the table as it was at the write
     */
    public EventDecoder(String queue, String database, boolean quoteBigNumbers, boolean forCopy) {
        this.envelope = new Envelope(queue, database, quoteBigNumbers);
        this.forCopy = forCopy;
    }

    /** The table is null for an emitted event. */
    public Event decode(@Nullable TableHistory table, RawEvent raw) {
        if (raw.op() == Op.MESSAGE) {
            return new EmittedEvent(envelope, raw);
        }
        if (table == null) {
            throw new IllegalArgumentException("Event " + raw.seq() + "  is a row event, but has no table");
        }
        return new RowEvent(envelope, raw, table.layoutOf(raw, forCopy));
    }

    /** The image of a row that was just read from the table. */
    public Row row(TableHistory table, byte[] buffer, int offset) {
        return read(table.layoutOf(buffer, offset).row(), buffer, offset);
    }

    /** The image of a key that was just read from the table, with its columns in the key's order. */
    public Row key(TableHistory table, byte[] buffer, int offset) {
        return read(table.layoutOf(buffer, offset).key(), buffer, offset);
    }

    private Row read(RowLayout layout, byte[] buffer, int offset) {
        return new ImageRow(layout, buffer, layout.cells(buffer, offset), envelope.quotesBigNumbers());
    }
}
