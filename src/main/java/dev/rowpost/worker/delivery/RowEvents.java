package dev.rowpost.worker.delivery;

import dev.rowpost.event.RawEvent;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.ParkedKeys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A claim's events for one row of a copy, oldest first. Keys that share a hash but read differently, such as 1.0 and
 * 1.00, are different rows here, and must be delivered one after the other.
 */
final class RowEvents {
    private final List<ClaimedEvent> events = new ArrayList<>(1);
    private @Nullable RawEvent sample;
    private @Nullable RowEvents nextWithHash;
    private boolean sharesHash;

    /** Groups events by row, and orders the rows by their last events. It leaves out replays, which a copy is never sent. */
    static List<RowEvents> group(List<ClaimedEvent> events) {
        List<RowEvents> rows = new ArrayList<>(events.size());
        Map<Long, RowEvents> firstByHash = new HashMap<>(events.size() * 2);
        for (ClaimedEvent event : events) {
            if (event.isReplay()) {
                continue;
            }
            RowEvents row = firstByHash
                    .computeIfAbsent(event.keyHash(), hash -> new RowEvents())
                    .find(event);
            if (row.events.isEmpty()) {
                rows.add(row);
            }
            row.events.add(event);
            row.sample = row.sample == null ? event.raw() : row.sample;
        }
        rows.sort(Comparator.comparingLong(row -> row.last().id()));
        return rows;
    }

    List<ClaimedEvent> events() {
        return events;
    }

    ClaimedEvent last() {
        return fromEnd(0);
    }

    ClaimedEvent fromEnd(int back) {
        return events.get(events.size() - 1 - back);
    }

    /** Whether the claim has another row with this hash. */
    boolean sharesHash() {
        return sharesHash;
    }

    /** Whether it must wait for a parked event of another row with this hash. */
    boolean isBehindOtherRow(ParkedKeys parked) {
        for (ParkedKeys.Key key : parked.of(last())) {
            if (!key.covered()
                    && key.firstId() < last().id()
                    && sample != null
                    && !sample.keyValues().equals(key.values())) {
                return true;
            }
        }
        return false;
    }

    /** The row, among those with this hash, that the event belongs to. An unreadable event fits any. */
    private RowEvents find(ClaimedEvent event) {
        RawEvent raw = event.raw();
        if (sample == null || raw == null || raw.hasKeyOf(sample)) {
            return this;
        }
        if (nextWithHash == null) {
            nextWithHash = new RowEvents();
            nextWithHash.sharesHash = true;
            sharesHash = true;
        }
        return nextWithHash.find(event);
    }
}
