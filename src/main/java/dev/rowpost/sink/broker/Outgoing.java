package dev.rowpost.sink.broker;

import dev.rowpost.api.Event;

/**
 * An event that is ready to send.
 *
 * @param index its position in the batch
 * @param name its routing key, subject, stream or cache key
 */
@SuppressWarnings("ArrayRecordComponent") // The clients take arrays, and a copy of each body would be wasted.
public record Outgoing(int index, Event event, String name, byte[] body) {}
