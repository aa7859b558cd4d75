package dev.rowpost.worker.delivery;

import dev.rowpost.api.Failure;
import dev.rowpost.api.Sink;
import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.worker.flow.Deadline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Sends one claim's events to the sink, and keeps each key in order. An event <b>goes through</b> if it is delivered or
 * skipped. If one doesn't, its key is <b>stopped</b>: this claim sends no later event of that key.
 */
public final class Sender {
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

    /** Takes the events in id order, and returns a delivery for each. An event that wasn't sent may have no answer. */
    public List<Delivery> send(List<ClaimedEvent> events, ParkedKeys parked, ClaimPlan plan) {
        List<Delivery> deliveries = events.stream()
                .map(event -> new Delivery(event, Messages.rejectIfUnreadable(event, plan, sink)))
                .toList();
        answers.resume(deliveries, parked);
        try {
            switch (sink.kind()) {
                case STREAM -> sendOnePerKey(sendable(deliveries, one -> parked.hasEarlier(one.event)));
                case LOG -> sendTogether(sendable(deliveries, one -> parked.hasEarlier(one.event)));
                case COPY -> new CopySender(this, parked).send(deliveries);
            }
        } finally {
            answers.conclude();
        }
        return deliveries;
    }

    /** Leaves out each event that is blocked or has an answer already, and all later ones of its key. */
    static List<Delivery> sendable(List<Delivery> deliveries, Predicate<Delivery> isBlocked) {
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
    void sendOnePerKey(List<Delivery> deliveries) {
        List<List<Delivery>> calls = new ArrayList<>();
        Map<Long, Integer> counts = new HashMap<>(deliveries.size() * 2);
        for (Delivery delivery : deliveries) {
            int call = counts.merge(delivery.key(), 1, Integer::sum) - 1;
            if (call == calls.size()) {
                calls.add(new ArrayList<>());
            }
            calls.get(call).add(delivery);
        }
        calls.forEach(this::sendTogether);
    }

    /** Sends the events in one call, unless the queue has a transform. */
    void sendTogether(List<Delivery> wanted) {
        if (messages.transform().isEmpty()) {
            call(wanted);
        } else {
            transformAndSend(wanted);
        }
    }

    /** Calls the sink once, with the events whose keys aren't stopped. If the sink throws, more calls find the event at fault. */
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
     * Sends each half of the events again, until the event at fault is alone in a call.
     *
     * <p>If the sink is down, halving would take two calls for each event. So unless the error was a rejection, events are
     * first sent one by one, until one is delivered or enough have failed to show an outage.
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

    /**
     * Whether to make no more calls. A claim that has no answer yet goes on until its deadline, so that it marks at least
     * one event. Once true, this stays true: a later call could overtake the events of the call that was left out.
     */
    private boolean mustStop() {
        stopped = stopped
                || deadline.hasPassed()
                || answers.indicateOutage()
                || (answers.any() && deadline.shouldWrapUp());
        return stopped;
    }

    boolean hasStoppedKeys() {
        return !stoppedKeys.isEmpty();
    }

    /** Lets a stopped key's events be sent again. */
    void resumeKey(long key) {
        stoppedKeys.remove(key);
    }

    // The methods below are only for a queue that has a transform.

    /** Transforms a few megabytes of events at a time, and sends each part in one call. */
    private void transformAndSend(List<Delivery> wanted) {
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

    /** Leaves out the events whose route is down or whose endpoint doesn't take them. Adds the stopped keys to {@code unsent}. */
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

    /** Whether there is time to transform another event. The claim's first event is always transformed. */
    private boolean mayPrepare() {
        return !anyPrepared || !deadline.shouldWrapUp();
    }
}
