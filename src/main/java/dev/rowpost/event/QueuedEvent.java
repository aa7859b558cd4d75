package dev.rowpost.event;

import dev.rowpost.api.Event;
import dev.rowpost.api.Op;
import dev.rowpost.event.json.JsonOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** What a row's event and an emitted one have in common. */
abstract sealed class QueuedEvent implements Event, JsonOutput.Content permits RowEvent, EmittedEvent {
    final Envelope envelope;
    final RawEvent raw;

    QueuedEvent(Envelope envelope, RawEvent raw) {
        this.envelope = envelope;
        this.raw = raw;
    }

    /** Writes the whole JSON form, or throws before its first byte. */
    @Override
    public abstract void write(JsonOutput out);

    @Override
    public final String id() {
        return Envelope.id(raw);
    }

    @Override
    public final long seq() {
        return raw.seq();
    }

    @Override
    public final Op op() {
        return raw.op();
    }

    @Override
    public final String queue() {
        return envelope.queue();
    }

    @Override
    public final @Nullable String context() {
        return EventContext.json(raw);
    }

    @Override
    public final @Nullable String traceparent() {
        return EventContext.traceparent(raw);
    }

    @Override
    public final boolean replayed() {
        return raw.replayed();
    }

    @Override
    public final long txId() {
        return raw.txId();
    }

    @Override
    public final Instant capturedAt() {
        return Instant.EPOCH.plus(raw.capturedAtMicros(), ChronoUnit.MICROS);
    }

    @Override
    public final String json() {
        return JsonOutput.toText(envelope.quotesBigNumbers(), this);
    }

    @Override
    public final void writeJson(OutputStream out) throws IOException {
        JsonOutput.toStream(out, envelope.quotesBigNumbers(), this);
    }

    /** Has no row data, so it is safe to log. */
    @Override
    public final String toString() {
        return "event " + seq() + " (" + op().code() + " " + source() + ")";
    }
}
