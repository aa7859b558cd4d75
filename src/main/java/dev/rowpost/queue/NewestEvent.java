package dev.rowpost.queue;

import dev.rowpost.api.Event;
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
        byte[] context = row.get("context", byte[].class);
        if (key == null || image == null) {
            return new NewestEvent(seq, null);
        }
        int contextOffset = key.length + image.length + was.length;
        RawEvent raw = new RawEvent(
                seq,
                EventReader.op((byte) row.get("op", String.class).charAt(0)),
                row.get("txid", Long.class),
                row.get("micros", Long.class),
                ByteBuffer.allocate(contextOffset + Integer.BYTES + (context == null ? 0 : context.length))
                        .put(key)
                        .put(image)
                        .put(was)
                        .putInt(context == null ? -1 : context.length)
                        .put(context == null ? new byte[0] : context)
                        .array(),
                0,
                key.length,
                was.length == 0 ? -1 : key.length + image.length,
                contextOffset,
                false);
        return new NewestEvent(seq, decoder.decode(catalog.histories().get(row.get("capture_id", Integer.class)), raw));
    }
}
