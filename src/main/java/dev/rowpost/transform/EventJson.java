package dev.rowpost.transform;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Failure;
import dev.rowpost.transform.jq.JsonValues;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** An event's JSON as a transform's input. */
final class EventJson extends ByteArrayOutputStream {
    /** As a tree, JSON takes several times its size. */
    private static final long MAX_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 16, 256 << 20);

    private EventJson() {
        super(1024);
    }

    static EventJson of(Event event) {
        EventJson json = new EventJson();
        try {
            event.writeJson(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return json;
    }

    JsonNode parse() {
        return JsonValues.read(buf, count);
    }

    @Override
    public synchronized void write(byte[] source, int offset, int length) {
        if (length > MAX_BYTES - count) {
            throw new EventRejectedException(Failure.of(Failure.Kind.REJECTED, "a size limit")
                    .withAdvice("Raise the limit that its error names")
                    .withMessage("the event's JSON is over " + MAX_BYTES
                            + " bytes, which is the most that this worker transforms: a sixteenth of its heap (-Xmx)"));
        }
        super.write(source, offset, length);
    }
}
