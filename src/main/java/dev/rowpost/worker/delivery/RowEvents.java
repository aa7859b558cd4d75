package dev.rowpost.worker.delivery;

import dev.rowpost.api.Failure;
import dev.rowpost.event.RawEvent;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.queue.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A claim's events for one row of a copy, oldest first. Keys that share a hash but read differently, such as 1.0 and
 * 1.00, are different rows here, and must be delivered one after the other. In a table with no key, each event has a row of its own.
 */
final class RowEvents {
    final List<Delivery> events = new ArrayList<>(1);
    private @Nullable RawEvent sample;
    private @Nullable RowEvents nextWithHash;
    private boolean sharesHash;

    /** Gives each event its row. It leaves out replays, which a copy is never sent. */
    static void group(List<Delivery> deliveries) {
        Map<Long, RowEvents> firstByHash = new HashMap<>(deliveries.size() * 2);
        for (Delivery delivery : deliveries) {
            if (!delivery.event.isReplay()) {
                RowEvents row = delivery.event.isCounted()
                        ? new RowEvents()
                        : firstByHash
                                .computeIfAbsent(delivery.key(), hash -> new RowEvents())
                                .find(delivery.event.raw());
                row.events.add(delivery);
                row.sample = row.sample == null ? delivery.event.raw() : row.sample;
                delivery.row = row;
            }
        }
    }

    /** The rows of grouped events, in the order of their last events. */
    static List<RowEvents> of(List<Delivery> deliveries) {
        List<RowEvents> rows = new ArrayList<>(deliveries.size());
        for (Delivery delivery : deliveries) {
            if (delivery.row != null && delivery.row.last().equals(delivery)) {
                rows.add(delivery.row);
            }
        }
        return rows;
    }

    boolean sharesHash() {
        return sharesHash;
    }

    Delivery last() {
        return events.get(events.size() - 1);
    }

    /** The newest event that hasn't been sent, if the copy has refused all after it. */
    Optional<Delivery> beforeRefused() {
        int index = events.size() - 1;
        while (index >= 0
                && (events.get(index).failedAs(Failure.Kind.REJECTED)
                        || events.get(index).failedAs(Failure.Kind.AWAITS_ROW))) {
            index--;
        }
        return index < 0 || index == events.size() - 1 || sharesHash || events.get(index).answer != null
                ? Optional.empty()
                : Optional.of(events.get(index));
    }

    /** Whether a later event of the row is parked and will be sent. The copy may have that one already, after a timeout. */
    boolean isCovered(ParkedKeys parked) {
        return anyParked(
                parked,
                true,
                first -> first.lastToSend() != null
                        && first.lastToSend() > last().event.id());
    }

    /** Whether it must wait for a parked event of another row with this hash. */
    boolean isBehindOtherRow(ParkedKeys parked) {
        return anyParked(
                parked,
                false,
                first -> first.state() != State.COVERED
                        && first.id() < last().event.id());
    }

    private boolean anyParked(ParkedKeys parked, boolean ofThisRow, Predicate<ParkedKeys.First> test) {
        for (ParkedKeys.First first : parked.of(last().event)) {
            if (test.test(first) && sample != null && sample.keyValues().equals(first.keyValues()) == ofThisRow) {
                return true;
            }
        }
        return false;
    }

    /** The row, among those with this hash, that the event belongs to. An unreadable event fits any. */
    private RowEvents find(@Nullable RawEvent raw) {
        if (sample == null || raw == null || raw.hasKeyOf(sample)) {
            return this;
        }
        if (nextWithHash == null) {
            nextWithHash = new RowEvents();
            nextWithHash.sharesHash = true;
            sharesHash = true;
        }
        return nextWithHash.find(raw);
    }
}
