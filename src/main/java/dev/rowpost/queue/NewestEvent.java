package dev.rowpost.queue;

import dev.rowpost.api.Event;
import dev.rowpost.api.Op;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.event.RawEvent;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jooq.Record;
import org.jspecify.annotations.Nullable;

/**
 * An event that was read without a claim, to be shown.
 *
 * @param event null if it is too large to show, or has text that UTF-8 lacks
 */
public record NewestEvent(long seq, @Nullable Event event) {
    /** Takes a row of {@code _newest_events}. */
    static NewestEvent of(Record row, EventDecoder decoder, Catalog catalog) {
        long seq = row.get("id", Long.class);
        byte[] key = row.get("key", byte[].class);
        byte[] image = row.get("image", byte[].class);
        byte[] was = Objects.requireNonNullElse(row.get("was", byte[].class), new byte[0]);
        byte[] context = Objects.requireNonNullElse(row.get("context", byte[].class), new byte[0]);
        if (key == null || image == null) {
            return new NewestEvent(seq, null);
        }
        int end = key.length + image.length + was.length;
        ByteBuffer buffer = ByteBuffer.allocate(end + Integer.BYTES + context.length);
        buffer.put(key)
                .put(image)
                .put(was)
                .putInt(row.get("context") == null ? -1 : context.length)
                .put(context);
        Op op = EventReader.op((byte) row.get("op", String.class).charAt(0));
        long txid = row.get("txid", Long.class);
        long micros = row.get("micros", Long.class);
        int wasOffset = was.length == 0 ? -1 : key.length + image.length;
        RawEvent raw = new RawEvent(seq, op, txid, micros, buffer.array(), 0, key.length, wasOffset, end, false);
        return new NewestEvent(seq, decoder.decode(catalog.histories().get(row.get("capture_id", Integer.class)), raw));
    }
}
