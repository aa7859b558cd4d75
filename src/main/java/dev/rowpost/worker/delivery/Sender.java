package dev.rowpost.worker.delivery;

import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.ParkedKeys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Chooses which of a claim's events go to the sink, and in which calls, so that each key keeps its order. */
public final class Sender {
    /** If a copy refuses a row's last event, it is offered at most this many earlier ones. */
    private static final int MAX_FALLBACKS = 3;

    private final SinkCaller caller;
    private final Answers answers;
    private final ParkedKeys parked;

    public Sender(SinkCaller caller, Answers answers, ParkedKeys parked) {
        this.caller = caller;
        this.answers = answers;
        this.parked = parked;
    }

    /** Sends what can be sent, and leaves the answers in the answers. */
    public void send(List<ClaimedEvent> events, Sink.Kind kind) {
        switch (kind) {
            case LOG -> caller.send(sendable(events, parked::hasEarlier));
            case STREAM -> sendOnePerKey(sendable(events, parked::hasEarlier));
            case COPY -> sendToCopy(RowEvents.group(events));
        }
    }

    /** A copy needs only the last event of each row, and that one may pass the row's own parked events. */
    private void sendToCopy(List<RowEvents> rows) {
        Set<Long> blocked = new HashSet<>();
        List<ClaimedEvent> lasts = new ArrayList<>(rows.size());
        for (RowEvents row : rows) {
            lasts.add(row.last());
            if (row.isBehindOtherRow(parked)) {
                blocked.add(row.last().id());
            }
        }
        sendOnePerKey(sendable(lasts, event -> !blocked.isEmpty() && blocked.contains(event.id())));

        List<RowEvents> refused = rows;
        for (int back = 1; back <= MAX_FALLBACKS; back++) {
            refused = refusedRows(refused, back);
            sendEarlier(refused, back);
        }
    }

    private List<RowEvents> refusedRows(List<RowEvents> rows, int back) {
        return rows.stream()
                .filter(row -> row.events().size() > back && !row.sharesHash() && !row.isBehindOtherRow(parked))
                .filter(row -> answers.is(row.fromEnd(back - 1), Outcome.Kind.REJECTED)
                        || answers.is(row.fromEnd(back - 1), Outcome.Kind.AWAITS_ROW))
                .toList();
    }

    /** Brings the copy as far as it can go: to the newest version of each row that it takes. */
    private void sendEarlier(List<RowEvents> rows, int back) {
        List<ClaimedEvent> earlier = rows.stream()
                .map(row -> row.fromEnd(back))
                .filter(event -> !answers.has(event))
                .sorted(Comparator.comparingLong(ClaimedEvent::id))
                .toList();
        earlier.forEach(caller::resumeKey);
        caller.send(earlier);
    }

    /** Leaves out each event that is blocked or already rejected, and all later ones of its key. */
    private List<ClaimedEvent> sendable(List<ClaimedEvent> events, Predicate<ClaimedEvent> isBlocked) {
        List<ClaimedEvent> sendable = new ArrayList<>(events.size());
        Set<Long> stopped = new HashSet<>();
        for (ClaimedEvent event : events) {
            if (answers.has(event) || isBlocked.test(event)) {
                stopped.add(event.keyHash());
            } else if (stopped.isEmpty() || !stopped.contains(event.keyHash())) {
                sendable.add(event);
            }
        }
        return sendable;
    }

    /** The first call has each key's first event, the second call each key's second, and so on. */
    private void sendOnePerKey(List<ClaimedEvent> events) {
        List<List<ClaimedEvent>> calls = new ArrayList<>();
        Map<Long, Integer> counts = new HashMap<>(events.size() * 2);
        for (ClaimedEvent event : events) {
            int call = counts.merge(event.keyHash(), 1, Integer::sum) - 1;
            if (call == calls.size()) {
                calls.add(new ArrayList<>());
            }
            calls.get(call).add(event);
        }
        calls.forEach(caller::send);
    }
}
