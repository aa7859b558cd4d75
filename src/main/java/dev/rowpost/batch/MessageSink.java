package dev.rowpost.batch;

import dev.rowpost.api.Event;
import dev.rowpost.api.Sink;

/** A stream sink that sends each event to a named place, such as a URL or a topic. It may take a transform's route. */
public interface MessageSink extends Sink {
    /** Whether the name has <code>{route}</code>. The queue must then have a route, and otherwise must not. */
    boolean isRouted();

    /**
     * Where the event would go, for {@code rowpost preview}. It has no secret.
     *
     * @throws EventRejectedException if this sink can't send the event's message
     */
    String destination(Event event);
}
