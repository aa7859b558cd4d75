package dev.rowpost.sink;

import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** Renders events as JSON. It rejects one that passes the destination's size limit before it can fill the heap. */
public final class EventBuffer extends ByteArrayOutputStream {
    private final int limit;
    private final String option;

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
        reset();
        event.writeJson(this);
        return toByteArray();
    }

    @Override
    public synchronized void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] source, int offset, int length) {
        if (length > limit - count) {
            throw Failures.tooLarge("the event is too large: its JSON is over " + limit + " bytes; raise " + option
                    + " and requeue it, or leave the large column out of the capture");
        }
        super.write(source, offset, length);
    }
}
