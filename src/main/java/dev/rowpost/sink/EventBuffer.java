package dev.rowpost.sink;

import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** Makes events' JSON, and gives up on one that passes the destination's limit before it has filled the heap. */
public final class EventBuffer extends OutputStream {
    private final int limit;
    private final String option;
    private byte[] bytes = new byte[1024];
    private int size;

    /** Takes the limit in bytes, and the option that raises it. */
    public EventBuffer(int limit, String option) {
        this.limit = limit;
        this.option = option;
    }

    /**
     * Returns the event's JSON as UTF-8.
     *
     * @throws EventRejectedException if it is too large or too deep
     */
    public byte[] json(Event event) throws IOException {
        size = 0;
        event.writeJson(this);
        return Arrays.copyOf(bytes, size);
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] source, int offset, int length) {
        if (length > limit - size) {
            throw new EventRejectedException("the event is too large: its JSON is over " + limit + " bytes; raise "
                    + option + " and requeue it, or leave the large column out of the capture");
        }
        if (length > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, (int) Math.min(limit, 2L * (size + length)));
        }
        System.arraycopy(source, offset, bytes, size, length);
        size += length;
    }
}
