package dev.rowpost.worker.delivery;

import dev.rowpost.api.Outcome;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.Marks.Action;
import dev.rowpost.queue.Marks.Parking;
import dev.rowpost.queue.Marks.Status;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.worker.flow.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides what becomes of each event of a claim. {@link #decide} is a pure function: it reads no clock and no database,
 * and changes none of its arguments.
 */
public final class Decision {
    /**
     * What the decision depends on, besides the claim.
     *
     * @param forCopy whether the sink keeps only the latest row of each key
     * @param retry how often and when a failed event is tried again
     * @param rowWaitIsFree whether an event that waits for another row spends no attempt
     */
    public record Rules(boolean forCopy, RetryPolicy retry, boolean rowWaitIsFree) {}

    private final ParkedKeys parked;
    private final Outcomes outcomes;
    private final Rules rules;
    private final Marks marks = new Marks(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());

    /** The hashes of the keys that have an event in this claim which didn't go through. */
    private final Set<Long> stoppedKeys = new HashSet<>();

    private Decision(ParkedKeys parked, Outcomes outcomes, Rules rules) {
        this.parked = parked;
        this.outcomes = outcomes;
        this.rules = rules;
    }

    /** Takes the events by rising id. */
    public static Marks decide(List<ClaimedEvent> events, ParkedKeys parked, Outcomes outcomes, Rules rules) {
        Decision decision = new Decision(parked, outcomes, rules);
        if (rules.forCopy()) {
            events.stream().filter(ClaimedEvent::isReplay).forEach(decision::skipForCopy);
            RowEvents.group(events).forEach(decision::decideForCopy);
        } else {
            events.forEach(decision::decideForStream);
        }
        return decision.marks;
    }

    /** A stream sink gets every event in order, so an event behind one that didn't go through is held. */
    private void decideForStream(ClaimedEvent event) {
        Outcome outcome = outcomes.of(event);
        List<ParkedKeys.Key> parkedOfKey = parked.of(event);
        if (outcome != null) {
            markByOutcome(event, outcome);
            if (outcome.kind() != Outcome.Kind.DELIVERED) {
                stoppedKeys.add(event.keyHash());
            } else if (!parkedOfKey.isEmpty()) {
                change(event, Action.RELEASE);
            }
        } else if (parked.hasEarlier(event) || stoppedKeys.contains(event.keyHash())) {
            park(event, Status.HELD);
            // A copy sink left covered events behind, before the queue was given this sink.
            if (!parkedOfKey.isEmpty() && parkedOfKey.get(0).covered()) {
                change(event, Action.HOLD_COVERED, Action.RELEASE);
            }
        }
    }

    /** The copy has had this event, and may have had a newer one since. */
    private void skipForCopy(ClaimedEvent replay) {
        marks.skipped().add(replay);
        if (!parked.of(replay).isEmpty()) {
            change(replay, Action.RELEASE);
        }
    }

    /** A copy is sent a row's last event, and must never be sent an older one after it. */
    private void decideForCopy(RowEvents row) {
        ClaimedEvent last = row.last();
        if (outcomes.has(last)) {
            markFromNewestToOldest(row);
            if (!outcomes.is(last, Outcome.Kind.DELIVERED)) {
                stoppedKeys.add(last.keyHash());
                change(last, Action.HOLD_RETRYING, Action.HOLD_COVERED);
            }
        } else if (row.isBehindOtherRow(parked) || stoppedKeys.contains(last.keyHash())) {
            stoppedKeys.add(last.keyHash());
            row.events().forEach(event -> markOrPark(event, Status.HELD));
            change(last, Action.HOLD_COVERED, Action.RELEASE);
        } else {
            // The last stays pending, but may have arrived with no answer. A smaller claim must not send an older one.
            row.events().subList(0, row.events().size() - 1).forEach(event -> markOrPark(event, Status.COVERED));
        }
    }

    /** An event that the copy took stands for all earlier events of its row, parked ones too. */
    private void markFromNewestToOldest(RowEvents row) {
        boolean newerArrived = false;
        for (int back = 0; back < row.events().size(); back++) {
            ClaimedEvent event = row.fromEnd(back);
            if (newerArrived) {
                marks.processed().add(event);
                continue;
            }
            markOrPark(event, Status.HELD);
            newerArrived = outcomes.is(event, Outcome.Kind.DELIVERED);
            if (newerArrived && !parked.of(event).isEmpty()) {
                change(event, Action.SUPERSEDE, Action.RELEASE);
            }
        }
    }

    private void markOrPark(ClaimedEvent event, Status withoutOutcome) {
        Outcome outcome = outcomes.of(event);
        if (outcome == null) {
            park(event, withoutOutcome);
        } else {
            markByOutcome(event, outcome);
        }
    }

    private void markByOutcome(ClaimedEvent event, Outcome outcome) {
        int spent = Math.max(0, event.attempts());
        switch (outcome.kind()) {
            case DELIVERED -> (outcomes.isSkipped(event) ? marks.skipped() : marks.processed()).add(event);
            case REJECTED -> fail(event, spent + 1, outcome);
            case RETRY -> {
                Outcomes.Postponement later = outcomes.postponement(event);
                if (later == null) {
                    retryOrFail(event, spent + 1, outcome);
                } else {
                    marks.parked()
                            .add(new Parking(
                                    event, Status.RETRYING, later.attempts(), later.error(), later.delay(), false));
                }
            }
            case AWAITS_ROW ->
                retryOrFail(
                        event,
                        rules.rowWaitIsFree() ? Math.min(spent, rules.retry().maxAttempts() - 1) : spent + 1,
                        outcome);
        }
    }

    private void retryOrFail(ClaimedEvent event, int attempts, Outcome outcome) {
        if (attempts >= rules.retry().maxAttempts()) {
            fail(event, attempts, outcome);
        } else {
            Duration delay = Durations.max(rules.retry().delayAfter(attempts, event.id()), outcomes.leastDelay(event));
            boolean awaitsRow = outcome.kind() == Outcome.Kind.AWAITS_ROW;
            marks.parked().add(new Parking(event, Status.RETRYING, attempts, outcome.message(), delay, awaitsRow));
        }
    }

    private void fail(ClaimedEvent event, int attempts, Outcome outcome) {
        marks.parked()
                .add(new Parking(
                        event,
                        Status.FAILED,
                        attempts,
                        outcome.message(),
                        Duration.ZERO,
                        outcome.kind() == Outcome.Kind.AWAITS_ROW));
    }

    private void park(ClaimedEvent event, Status status) {
        marks.parked().add(new Parking(event, status));
    }

    private void change(ClaimedEvent event, Action... actions) {
        for (Action action : actions) {
            marks.keyChanges().add(new Marks.KeyChange(action, event));
        }
    }
}
