package dev.rowpost.event;

import dev.rowpost.api.Op;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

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
 * @param wasOffset where an update's old values start, for the columns that differ, or a view's remembered ones; else -1
 * @param contextOffset where the context starts: its length, which is -1 if there is none, and that many bytes of UTF-8
 * @param replayed whether {@code rowpost.replay} copied it from history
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
        int wasOffset,
        int contextOffset,
        boolean replayed) {

    /** Whether it adds or removes one row of a table with no key. Such an event never stands for another of its key. */
    public boolean isCounted() {
        return op != Op.MESSAGE && Image.pairs(buffer, keyOffset) == 0;
    }

    /** Whether both keys have the same texts, whatever their columns were called. */
    public boolean hasKeyOf(RawEvent other) {
        return Arrays.equals(buffer, keyOffset, keyEnd(), other.buffer, other.keyOffset, other.keyEnd())
                || keyValues().equals(other.keyValues());
    }

    /** The key's texts, sorted. */
    public List<String> keyValues() {
        List<String> values = new ArrayList<>();
        int cell = Image.firstCell(keyOffset);
        for (int left = Image.pairs(buffer, keyOffset); left > 0; left--) {
            cell = Image.next(buffer, cell);
            values.add(String.valueOf(Image.text(buffer, cell)));
            cell = Image.next(buffer, cell);
        }
        Collections.sort(values);
        return values;
    }

    private int keyEnd() {
        int cell = Image.firstCell(keyOffset);
        for (int left = 2 * Image.pairs(buffer, keyOffset); left > 0; left--) {
            cell = Image.next(buffer, cell);
        }
        return cell;
    }
}
