package dev.rowpost.api;

/** Receives a queue's events, at least once and in order per key. Several threads may call it, with different keys. */
@FunctionalInterface
public interface Handler {
    /**
     * Handles one event. Any exception but the two below means that it is retried.
     *
     * @throws SinkUnavailableException if no event can be handled now
     * @throws EventRejectedException if this event never can
     */
    void handle(Event event) throws Exception;
}
