package dev.rowpost.worker.delivery;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimLostException;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.worker.flow.Deadline;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes one claim's calls to the sink. Once an event hasn't gone through, it sends no other of that key. */
public final class SinkCaller {
    private final Sink sink;
    private final Claim claim;
    private final Deadline deadline;
    private final Answers answers;
    private final Messages messages;
    private final Set<Long> stoppedKeys = new HashSet<>();
    private boolean anyPrepared;

    public SinkCaller(Sink sink, Claim claim, Deadline deadline, Answers answers, Messages messages) {
        this.sink = sink;
        this.claim = claim;
        this.deadline = deadline;
        this.answers = answers;
        this.messages = messages;
    }

    /** Lets the event's key be tried again. */
    void resumeKey(ClaimedEvent event) {
        stoppedKeys.remove(event.keyHash());
    }

    /** Sends these events, by rising id, as far as the time and the sink allow. */
    void send(List<ClaimedEvent> wanted) {
        if (!messages.needPreparing()) {
            sendPrepared(wanted);
            return;
        }
        Iterator<ClaimedEvent> next = wanted.iterator();
        while (next.hasNext() && !mustStop() && mayPrepare()) {
            List<ClaimedEvent> ready = new ArrayList<>();
            Set<Long> stopped = new HashSet<>();
            while (next.hasNext() && !messages.isFull() && mayPrepare()) {
                ClaimedEvent event = next.next();
                if (!stoppedKeys.contains(event.keyHash()) && !stopped.contains(event.keyHash())) {
                    anyPrepared = true;
                    if (messages.prepare(event)) {
                        ready.add(event);
                    } else if (!answers.is(event, Outcome.Kind.DELIVERED)) {
                        stopped.add(event.keyHash());
                    }
                }
            }
            sendPrepared(ready);
            stoppedKeys.addAll(stopped);
            messages.clear();
        }
    }

    private boolean mayPrepare() {
        return !anyPrepared || !deadline.shouldWrapUp();
    }

    private void sendPrepared(List<ClaimedEvent> wanted) {
        List<ClaimedEvent> events = stoppedKeys.isEmpty()
                ? wanted
                : wanted.stream()
                        .filter(event -> !stoppedKeys.contains(event.keyHash()))
                        .toList();
        if (events.isEmpty() || mustStop()) {
            return;
        }
        Throwable error = call(events);
        if (error != null && events.size() == 1 && !answers.has(events.get(0))) {
            answers.add(events.get(0), error);
        }
        List<ClaimedEvent> toSendAgain = new ArrayList<>();
        for (ClaimedEvent event : events) {
            if (error != null && !answers.has(event)) {
                toSendAgain.add(event);
            } else if (!answers.is(event, Outcome.Kind.DELIVERED)) {
                stoppedKeys.add(event.keyHash());
            }
        }
        if (error != null) {
            findEventAtFault(toSendAgain, error);
        }
    }

    /**
     * Halves the events until the one at fault is alone. If the sink is down, that would take two calls for each event.
     * So single events go first, until one gets through or enough have failed to show an outage.
     */
    private void findEventAtFault(List<ClaimedEvent> events, Throwable error) {
        int next = 0;
        while (!(error instanceof EventRejectedException) && !answers.lastWasDelivered() && next < events.size()) {
            sendPrepared(List.of(events.get(next++)));
        }
        int middle = (next + events.size()) / 2;
        sendPrepared(events.subList(next, middle));
        sendPrepared(events.subList(middle, events.size()));
    }

    /** A claim that has had no answer yet goes on until its deadline, so that it marks at least one event. */
    private boolean mustStop() {
        return deadline.hasPassed() || answers.showOutage() || (answers.any() && deadline.shouldWrapUp());
    }

    /** Returns what the sink threw, unless that is an outage. */
    private @Nullable Throwable call(List<ClaimedEvent> events) {
        SinkBatch batch = new SinkBatch(events, messages.of(events), answers, claim, deadline);
        try {
            sink.deliver(batch);
        } catch (SinkUnavailableException e) {
            answers.addOutage(e);
        } catch (ConfigurationException e) {
            answers.addOutage(new SinkUnavailableException(String.valueOf(e.getMessage()), e));
        } catch (ClaimLostException e) {
            throw e;
        } catch (Throwable e) {
            if (claim.isLost()) {
                throw new ClaimLostException(e);
            }
            return e;
        } finally {
            batch.close();
            answers.awaitRequests(deadline.isStopping());
        }
        return null;
    }
}
