package dev.rowpost.worker.delivery;

import dev.rowpost.api.Failure;
import dev.rowpost.endpoint.Endpoint;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.transform.TransformedEvent;
import org.jspecify.annotations.Nullable;

/** One event on its way through a claim. During a call of the sink, only {@link Answers} changes it. */
public final class Delivery {
    final ClaimedEvent event;

    /** Null while there is none. An event that ends so stays as it is. */
    @Nullable
    Answer answer;

    @Nullable
    String route;

    /** For a sink that has endpoints: the route's, as it was read for this event's request. */
    @Nullable
    Endpoint endpoint;

    /** What the sink itself said, before anything was blamed. */
    @Nullable
    Answer fromSink;

    /** For a copy sink, unless the event is a replay. */
    @Nullable
    RowEvents row;

    /** What the transform has made of the event, until that is sent. */
    @Nullable
    TransformedEvent message;

    Delivery(ClaimedEvent event, @Nullable Answer answer) {
        this.event = event;
        this.answer = answer;
        route = event.parkedRoute();
    }

    long key() {
        return event.keyHash();
    }

    /** The name under which its route's health is kept. An endpoint that was changed starts as healthy. */
    @Nullable
    String destination() {
        return endpoint == null ? route : endpoint.revision().toString();
    }

    /** Whether it adds a row to the copy of a table with no key. That needs no order with equal rows' events. */
    boolean isCountedInsert() {
        return row != null && event.isCounted() && !event.isCountedDelete();
    }

    /** Whether the next event of its key may follow. */
    boolean wentThrough() {
        return answer instanceof Answer.Delivered || answer instanceof Answer.Skipped;
    }

    boolean failedAs(Failure.Kind kind) {
        return answer instanceof Answer.Failed failed && failed.failure().kind() == kind;
    }
}
