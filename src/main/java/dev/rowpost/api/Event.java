package dev.rowpost.api;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A committed change of a row, or a message from {@code emit}. An event is immutable. The methods that make JSON throw
 * {@link EventRejectedException}, before they write anything, for a value past the limit on nesting.
 */
public interface Event {
    /** Opaque, the same on every attempt, and unique even after a restore: deduplicate by it. */
    String id();

    /** The {@code id} in {@code rowpost.events}. It rises within a key. */
    long seq();

    /** What happened. */
    Op op();

    /** The queue's name. */
    String queue();

    /** {@code schema.table}, or an emitted event's type. */
    String source();

    /** The row's table, or null for an emitted event. */
    @Nullable
    Table table();

    /** The row's key, or null for an emitted event. */
    @Nullable
    Row key();

    /** An emitted event's key, or the text of a row's key if it has one column, or else a JSON array of the texts. */
    String keyText();

    /** The {@code key} of the JSON form: an object for a row, a string for an emitted event. */
    String keyJson();

    /** The whole row before an update or a delete, else null. */
    @Nullable
    Row before();

    /** The whole row after an insert or an update, or as a backfill read it, else null. */
    @Nullable
    Row after();

    /** An emitted event's payload as JSON, else null. */
    @Nullable
    String payload();

    /**
     * What the writer had put in the setting {@code rowpost.context}, as JSON, or null if nothing. A text that isn't
     * JSON is given as a JSON string.
     */
    default @Nullable String context() {
        return null;
    }

    /** The context's member {@code traceparent} if that is a valid W3C trace context, else null. */
    default @Nullable String traceparent() {
        return null;
    }

    /** Whether {@code rowpost.replay} sent the event again. It then has the same {@link #id()} as the first time. */
    default boolean replayed() {
        return false;
    }

    /** The writer's transaction. */
    long txId();

    /** When the trigger ran. This is not the commit time, and no use as a cursor. */
    Instant capturedAt();

    /** The event's JSON form, on one line. If the queue's transform has a {@code body}, it is that instead. */
    String json();

    /** Writes {@link #json()} as UTF-8, without holding a second copy of a large value. */
    void writeJson(OutputStream out) throws IOException;
}
