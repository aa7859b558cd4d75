package dev.rowpost.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Table;
import dev.rowpost.event.json.JsonString;

/**
 * What all events of one table with the same names share.
 * @param ofView whether the events are a view's, which know only the remembered columns of the row as it was before
 *
 * @param sourceMembers the table's part of the envelope's {@code source}
 */
@SuppressWarnings("ArrayRecordComponent")
record EventLayout(Table table, RowLayout key, RowLayout row, boolean ofView, String source, byte[] sourceMembers) {
    EventLayout(Table table, RowLayout key, RowLayout row, boolean ofView) {
        this(
                table,
                key,
                row,
                ofView,
                table.name().toString(),
                (",\"schema\":" + JsonString.quote(table.name().schema()) + ",\"table\":"
                                + JsonString.quote(table.name().table()))
                        .getBytes(UTF_8));
    }

    boolean fits(RawEvent raw) {
        return row.fits(raw.buffer(), raw.imageOffset()) && key.fits(raw.buffer(), raw.keyOffset());
    }
}
