package dev.rowpost.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Table;
import dev.rowpost.event.json.JsonString;

/** What all events of one table with the same names share. */
final class EventLayout {
    private final Table table;
    private final RowLayout key;
    private final RowLayout row;
    private final String source;
    private final byte[] sourceMembers;

    EventLayout(Table table, RowLayout key, RowLayout row) {
        this.table = table;
        this.key = key;
        this.row = row;
        source = table.name().toString();
        sourceMembers = (",\"schema\":" + JsonString.quote(table.name().schema()) + ",\"table\":"
                        + JsonString.quote(table.name().table()))
                .getBytes(UTF_8);
    }

    boolean fits(RawEvent raw) {
        return row.fits(raw.buffer(), raw.imageOffset()) && key.fits(raw.buffer(), raw.keyOffset());
    }

    Table table() {
        return table;
    }

    RowLayout key() {
        return key;
    }

    RowLayout row() {
        return row;
    }

    String source() {
        return source;
    }

    /** The table's part of the envelope's {@code source}. */
    byte[] sourceMembers() {
        return sourceMembers;
    }
}
