package dev.rowpost.worker.delivery;

import dev.rowpost.api.Failure;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.worker.flow.Evidence;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The part of {@link Sender} for a copy sink. A copy needs only the last event of each row, so that one is sent even if
 * earlier events of the row are parked. If the copy refuses it, the events before it are tried, newest first.
 */
record CopySender(Sender sender, ParkedKeys parked) {
    /** If a copy refuses a row's last event, it is offered at most this many earlier ones. */
    private static final int MAX_FALLBACKS = 3;

    private static final Answer BEHIND_EQUAL_ROW = new Answer.Failed(
            Failure.of(Failure.Kind.AWAITS_ROW, "an earlier event of an equal row")
                    .withAdvice("Deliver or discard that event"),
            Evidence.Blame.EVENT);

    /** Takes the events in id order. */
    void send(List<Delivery> deliveries) {
        RowEvents.group(deliveries);
        List<RowEvents> rows = RowEvents.of(deliveries);
        List<Delivery> last = new ArrayList<>(rows.size());
        Set<Delivery> blocked = new HashSet<>();
        boolean anyShareHash = false;
        for (RowEvents row : rows) {
            last.add(row.last());
            anyShareHash |= row.sharesHash();
            if (row.last().event.isCounted()) {
                waitIfBehindEqualRow(row.last(), parked);
            } else if (!parked.of(row.last().event).isEmpty()
                    && (row.isBehindOtherRow(parked) || row.isCovered(parked))) {
                blocked.add(row.last());
            }
        }
        List<Delivery> sendable = Sender.sendable(last, one -> !blocked.isEmpty() && blocked.contains(one));
        if (anyShareHash) {
            sender.sendOnePerKey(sendable);
        } else {
            sender.sendTogether(sendable);
        }
        fallBackToEarlierEvents(rows, blocked);
    }

    private void fallBackToEarlierEvents(List<RowEvents> rows, Set<Delivery> blocked) {
        for (int fallbacks = 0; fallbacks < MAX_FALLBACKS && sender.hasStoppedKeys(); fallbacks++) {
            List<Delivery> earlier = rows.stream()
                    .filter(row -> !blocked.contains(row.last()))
                    .flatMap(row -> row.beforeRefused().stream())
                    .sorted(Comparator.comparingLong(one -> one.event.id()))
                    .toList();
            earlier.forEach(one -> sender.resumeKey(one.key()));
            sender.sendTogether(earlier);
        }
    }

    /**
     * In a table with no key, a delete waits for the parked events of equal rows. If it overtook its row's insert, it
     * would delete nothing, and the row would then stay in the copy.
     */
    private static void waitIfBehindEqualRow(Delivery delivery, ParkedKeys parked) {
        if (delivery.answer == null && delivery.event.isCountedDelete() && parked.hasEarlier(delivery.event)) {
            delivery.answer = BEHIND_EQUAL_ROW;
        }
    }
}
