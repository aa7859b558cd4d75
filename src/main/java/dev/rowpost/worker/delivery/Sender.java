package dev.rowpost.worker.delivery;

import dev.rowpost.api.Failure;
import dev.rowpost.api.Sink;
import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.Evidence;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Sends one claim's events to the sink, so that each key keeps its order: once an event hasn't gone through, no other of its key is sent. */
public final class Sender {
    /** If a copy refuses a row's last event, it is offered at most this many earlier ones. */
    private static final int MAX_FALLBACKS = 3;

    private static final Answer BEHIND_EQUAL_ROW = new Answer.Failed(
            Failure.of(Failure.Kind.AWAITS_ROW, "an earlier event of an equal row")
                    .withAdvice("Deliver or discard that event"),
            Evidence.Blame.EVENT);

    private final Sink sink;
    private final Claim claim;
    private final Deadline deadline;
    private final Answers answers;
    private final Messages messages;
    private final Set<Long> stoppedKeys = new HashSet<>();
    private boolean anyPrepared;
    private boolean stopped;

    public Sender(Sink sink, Claim claim, Deadline deadline, Answers answers, Messages messages) {
        this.sink = sink;
        this.claim = claim;
        this.deadline = deadline;
        this.answers = answers;
        this.messages = messages;
    }

    /** Takes the events by rising id, and returns them with their answers. */
    public List<Delivery> send(List<ClaimedEvent> events, ParkedKeys parked, ClaimPlan plan) {
        List<Delivery> deliveries = events.stream()
                .map(event -> new Delivery(event, Messages.rejectIfUnreadable(event, plan, sink)))
                .toList();
        answers.resume(deliveries, parked);
        try {
            switch (sink.kind()) {
                case LOG -> send(sendable(deliveries, one -> parked.hasEarlier(one.event)));
                case STREAM -> sendOnePerKey(sendable(deliveries, one -> parked.hasEarlier(one.event)));
                case COPY -> sendToCopy(deliveries, parked);
            }
        } finally {
            answers.conclude();
        }
        return deliveries;
    }

    /**
     * A copy needs only the last event of each row, and that one may pass the row's own parked events. If it is refused, the
     * copy is brought to the newest version that it takes.
     */
    private void sendToCopy(List<Delivery> deliveries, ParkedKeys parked) {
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
        List<Delivery> sendable = sendable(last, one -> !blocked.isEmpty() && blocked.contains(one));
        if (anyShareHash) {
            sendOnePerKey(sendable);
        } else {
            send(sendable);
        }
        for (int fallbacks = 0; fallbacks < MAX_FALLBACKS && !stoppedKeys.isEmpty(); fallbacks++) {
            List<Delivery> earlier = rows.stream()
                    .filter(row -> !blocked.contains(row.last()))
                    .flatMap(row -> row.beforeRefused().stream())
                    .sorted(Comparator.comparingLong(one -> one.event.id()))
                    .toList();
            earlier.forEach(one -> stoppedKeys.remove(one.key()));
            send(earlier);
        }
    }

    /** With no key, a delete that passed the insert of its row would find nothing, and the row would come later. */
    private static void waitIfBehindEqualRow(Delivery delivery, ParkedKeys parked) {
        if (delivery.answer == null && delivery.event.isCountedDelete() && parked.hasEarlier(delivery.event)) {
            delivery.answer = BEHIND_EQUAL_ROW;
        }
    }

    /** Leaves out each event that is blocked or has an answer already, and all later ones of its key. */
    private static List<Delivery> sendable(List<Delivery> deliveries, Predicate<Delivery> isBlocked) {
        List<Delivery> sendable = new ArrayList<>(deliveries.size());
        Set<Long> leftOut = new HashSet<>();
        for (Delivery delivery : deliveries) {
            if (delivery.answer != null || isBlocked.test(delivery)) {
                leftOut.add(delivery.key());
            } else if (leftOut.isEmpty() || !leftOut.contains(delivery.key())) {
                sendable.add(delivery);
            }
        }
        return sendable;
    }

    /** The first call has each key's first event, the second call each key's second, and so on. */
    private void sendOnePerKey(List<Delivery> deliveries) {
        List<List<Delivery>> calls = new ArrayList<>();
        Map<Long, Integer> counts = new HashMap<>(deliveries.size() * 2);
        for (Delivery delivery : deliveries) {
            int call = counts.merge(delivery.key(), 1, Integer::sum) - 1;
            if (call == calls.size()) {
                calls.add(new ArrayList<>());
            }
            calls.get(call).add(delivery);
        }
        calls.forEach(this::send);
    }

    /** Sends these events as far as the time and the sink allow. A transform's messages are made a few megabytes at a time. */
    private void send(List<Delivery> wanted) {
        if (messages.transform().isEmpty()) {
            call(wanted);
            return;
        }
        Iterator<Delivery> next = wanted.iterator();
        while (next.hasNext() && !mustStop() && mayPrepare()) {
            List<Delivery> ready = new ArrayList<>();
            Set<Long> unsent = new HashSet<>();
            for (long bytes = 0; next.hasNext() && bytes < Messages.MAX_BYTES && mayPrepare(); ) {
                Delivery delivery = next.next();
                if (!stoppedKeys.contains(delivery.key()) && !unsent.contains(delivery.key())) {
                    anyPrepared = true;
                    bytes += messages.prepare(delivery);
                    if (delivery.answer == null) {
                        ready.add(delivery);
                    } else if (!delivery.wentThrough()) {
                        unsent.add(delivery.key());
                    }
                }
            }
            call(admit(ready, unsent));
            stoppedKeys.addAll(unsent);
            ready.forEach(delivery -> delivery.message = null);
        }
    }

    /** Leaves out the events that their routes don't take now. It adds the keys that this stops to {@code unsent}. */
    private List<Delivery> admit(List<Delivery> ready, Set<Long> unsent) {
        EndpointSteps.assign(claim, sink, ready);
        List<Delivery> admitted = new ArrayList<>(ready.size());
        Set<Long> refused = new HashSet<>();
        for (Delivery delivery : ready) {
            if (refused.contains(delivery.key())) {
                continue;
            }
            if (delivery.answer == null && answers.admit(delivery)) {
                // Only what is sent counts towards the rate limit.
                messages.throttle().spend(1);
                admitted.add(delivery);
            } else if (!delivery.wentThrough()) {
                refused.add(delivery.key());
            }
        }
        unsent.addAll(refused);
        return admitted;
    }

    private void call(List<Delivery> wanted) {
        List<Delivery> batch = stoppedKeys.isEmpty()
                ? wanted
                : wanted.stream()
                        .filter(one -> !stoppedKeys.contains(one.key()) || one.isCountedInsert())
                        .toList();
        if (batch.isEmpty() || mustStop()) {
            return;
        }
        Throwable error = new SinkBatch(batch, messages, answers, claim, deadline).giveTo(sink);
        if (error != null && batch.size() == 1 && batch.get(0).answer == null) {
            answers.add(batch.get(0), error);
        }
        List<Delivery> toSendAgain = new ArrayList<>();
        batch.stream().filter(delivery -> !delivery.wentThrough()).forEach(delivery -> {
            if (error != null && delivery.answer == null && batch.size() > 1) {
                toSendAgain.add(delivery);
            } else {
                stoppedKeys.add(delivery.key());
            }
        });
        if (error != null) {
            findEventAtFault(toSendAgain, Failure.of(error).kind() == Failure.Kind.REJECTED);
        }
    }

    /**
     * Halves the events until the one at fault is alone. If the sink is down, that would take two calls for each event.
     * So unless it has rejected one, single events go first, until one gets through or enough have failed to show an outage.
     */
    private void findEventAtFault(List<Delivery> events, boolean rejected) {
        int next = 0;
        while (!rejected && !answers.lastWasDelivered() && next < events.size()) {
            call(List.of(events.get(next++)));
        }
        int middle = (next + events.size()) / 2;
        call(events.subList(next, middle));
        call(events.subList(middle, events.size()));
    }

    private boolean mayPrepare() {
        return !anyPrepared || !deadline.shouldWrapUp();
    }

    /**
     * A claim that has had no answer yet goes on until its deadline, so that it marks at least one event. Once it has left
     * a call out, it makes no other, since that could have later events of the same keys.
     */
    private boolean mustStop() {
        stopped = stopped || deadline.hasPassed() || answers.showOutage() || (answers.any() && deadline.shouldWrapUp());
        return stopped;
    }
}
