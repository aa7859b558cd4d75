package dev.rowpost.event;

import dev.rowpost.api.Op;

/**
 * An event as the queue stores it. Events read the buffer for as long as they live, so it must never change.
 *
 * @param seq the event's id in the queue
 * @param op what happened
 * @param txId the writer's transaction
 * @param capturedAtMicros when the trigger ran, since the Unix epoch
 * @param buffer holds the images, each in the form of {@code hstore_send}
 * @param keyOffset where the key's columns start, or an emitted event's {@code key}
 * @param imageOffset where the new or the deleted row starts, or an emitted event's {@code type} and {@code payload}
 * @param wasOffset where an update's old values start, for the columns that differ; else -1
 */
@SuppressWarnings("ArrayRecordComponent") // A copy of the buffer is the cost that this package exists to avoid.
public record RawEvent(
        long seq,
        Op op,
        long txId,
        long capturedAtMicros,
        byte[] buffer,
        int keyOffset,
        int imageOffset,
        int wasOffset) {}
