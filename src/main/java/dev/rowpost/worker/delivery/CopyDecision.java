package dev.rowpost.worker.delivery;

import dev.rowpost.queue.Mark;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.Marks.Action;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.queue.State;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The part of {@link Decision} for a copy sink. A copy is sent only a row's last event, so all events of a row are decided
 * together. Once the copy may have an event, it must never be sent an older one of that row.
 */
final class CopyDecision {
    private final Decision decision;
    private final ParkedKeys parked;
    private final Marks marks;

    /** The hashes of the keys that have an event in this claim which didn't go through. */
    private final Set<Long> stoppedKeys = new HashSet<>();

    /** The hashes of the keys that have a row whose events get no mark. Their later rows get none either. */
    private final Set<Long> unmarkedKeys = new HashSet<>();

    CopyDecision(Decision decision, ParkedKeys parked, Marks marks) {
        this.decision = decision;
        this.parked = parked;
        this.marks = marks;
    }

    void decide(List<Delivery> deliveries) {
        deliveries.stream().filter(one -> one.event.isReplay()).forEach(this::skipReplay);
        RowEvents.of(deliveries).forEach(this::decideForRow);
    }

    private void decideForRow(RowEvents row) {
        Delivery last = row.last();
        if (last.event.isCounted()) {
            decideWithoutKey(last);
        } else if (!unmarkedKeys.isEmpty() && unmarkedKeys.contains(last.key())) {
            leaveUnmarked(row);
        } else if (row.isCovered(parked)) {
            row.events.forEach(delivery -> decision.park(delivery, State.COVERED, null, null));
        } else if (last.answer != null) {
            markFromNewestToOldest(row);
            if (!last.wentThrough()) {
                stoppedKeys.add(last.key());
                decision.change(last, Action.HOLD_EARLIER);
            }
        } else if (row.isBehindOtherRow(parked) || stoppedKeys.contains(last.key())) {
            stoppedKeys.add(last.key());
            row.events.forEach(this::markOrHold);
            decision.change(last, Action.HOLD_COVERED, Action.RELEASE);
        } else {
            leaveUnmarked(row);
        }
    }

    /** When the copy takes an event, all earlier events of its row are done too, even parked ones. */
    private void markFromNewestToOldest(RowEvents row) {
        boolean hasParked = !parked.of(row.last().event).isEmpty();
        boolean newerArrived = false;
        for (int index = row.events.size() - 1; index >= 0; index--) {
            Delivery delivery = row.events.get(index);
            if (newerArrived) {
                marks.add(new Mark.Processed(delivery.event));
            } else {
                markOrHold(delivery);
                newerArrived = delivery.wentThrough();
                if (newerArrived && hasParked) {
                    decision.change(delivery, Action.SUPERSEDE);
                }
            }
            // The more events a RELEASE lists, the more it releases. So each one is listed.
            if (newerArrived && hasParked) {
                decision.change(delivery, Action.RELEASE);
            }
        }
    }

    private void markOrHold(Delivery delivery) {
        if (delivery.answer == null) {
            decision.park(delivery, State.BEHIND_KEY, null, null);
        } else {
            decision.markByAnswer(delivery, delivery.answer);
        }
    }

    /**
     * The last event has no answer, but the copy may have it. So the row's earlier events are covered: otherwise a
     * later, smaller claim could send one of them without the last.
     */
    private void leaveUnmarked(RowEvents row) {
        unmarkedKeys.add(row.last().key());
        if (row.events.size() > 1 || !parked.of(row.last().event).isEmpty()) {
            decision.change(row.last(), Action.COVER);
        }
    }

    /** A replayed event is not sent. The copy has had it already, and may have had a newer one since. */
    private void skipReplay(Delivery replay) {
        marks.add(new Mark.Skipped(replay.event));
        if (!parked.of(replay.event).isEmpty()) {
            decision.change(replay, Action.RELEASE);
        }
    }

    /** In a table with no key, each event is decided by itself. One that has no answer is sent again later. */
    private void decideWithoutKey(Delivery delivery) {
        if (delivery.answer == null) {
            return;
        }
        decision.markByAnswer(delivery, delivery.answer);
        if (!delivery.wentThrough()) {
            decision.change(delivery, Action.CANCEL_REFUSED);
        } else if (!parked.of(delivery.event).isEmpty()) {
            decision.change(delivery, Action.RELEASE);
        }
    }
}
