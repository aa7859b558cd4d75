package dev.rowpost.worker.delivery;

import dev.rowpost.api.Outcome;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.worker.flow.Durations;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A queue's requests that outlast their claims, so that a slow key doesn't hold the others.
 *
 * <p>The event of such a request is parked as retrying until after the request's limit, which holds its key for every
 * worker. When the answer comes, this worker's next claim makes the event pending and uses that answer. If the worker
 * dies first, the retry comes due and the event is sent again.
 */
public final class LateAnswers {
    private static final Duration MIN_PATIENCE = Duration.ofMillis(500);
    private static final int PATIENCE_IN_MEDIANS = 4;
    private static final int TIMES_KEPT = 15;

    /** The time to mark an answer that came at the request's limit. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** A request that outlasts its claim is outside the memory budget. */
    private static final int MAX_EVENT_BYTES = 1 << 20;

    /** A request for one event. Its answer never completes exceptionally. */
    record Request(ClaimedEvent event, CompletableFuture<Answer> answer, Instant began, Duration limit) {
        boolean mayOutlastClaim() {
            return event.size() <= MAX_EVENT_BYTES;
        }

        boolean isDelivered() {
            return isSuccess(answer.getNow(new Answer.None()));
        }

        Instant retryDue() {
            return began.plus(limit).plus(GRACE);
        }
    }

    private final Clock clock;
    private final Map<Long, Request> byEventId = new HashMap<>();
    private final Deque<Duration> recentTimes = new ArrayDeque<>();

    /** The threads whose open claims have taken requests. Until such a claim commits, a poll sees its events as parked. */
    private final Set<Thread> resuming = new HashSet<>();

    private Instant undecidedUntil = Instant.MIN;

    public LateAnswers(Clock clock) {
        this.clock = clock;
    }

    /** The events whose answers have come. An answer is forgotten once its retry is due, as any worker may have that. */
    public synchronized List<Long> answeredEventIds() {
        if (byEventId.isEmpty()) {
            return List.of();
        }
        byEventId
                .values()
                .removeIf(
                        request -> request.answer().isDone() && clock.instant().isAfter(request.retryDue()));
        return byEventId.values().stream()
                .filter(request -> request.answer().isDone())
                .map(request -> request.event().id())
                .toList();
    }

    /** Waits until every request has its answer, which its limit bounds. */
    public void awaitAll() {
        List<Request> requests;
        synchronized (this) {
            requests = List.copyOf(byEventId.values());
        }
        requests.forEach(request -> request.answer().join());
    }

    /**
     * Whether an event has waited, at any time since this moment, for its answer to be marked or for the try that shows
     * whose fault its failure was.
     */
    public synchronized boolean anyUndecidedSince(Instant moment) {
        return !byEventId.isEmpty() || !resuming.isEmpty() || moment.isBefore(undecidedUntil);
    }

    /** Notes that this thread's claim has committed or failed. */
    public synchronized void recordClaimEnd() {
        if (resuming.remove(Thread.currentThread())) {
            stayUndecidedUntil(clock.instant());
        }
    }

    synchronized void expectRetryWithin(Duration delay) {
        // The delay starts when the event is marked, which is a little later.
        stayUndecidedUntil(clock.instant().plus(delay).plus(delay.dividedBy(4)));
    }

    Request start(ClaimedEvent event, Duration limit, CompletableFuture<Answer> answer) {
        Instant began = clock.instant();
        return new Request(event, answer.whenComplete((given, never) -> recordTime(given, began)), began, limit);
    }

    /** Waits until the request has ended, or has taken much longer than most. */
    void awaitBriefly(Request request) {
        if (!request.answer().isDone()) {
            long nanos =
                    Durations.until(request.began().plus(patience()), clock).toNanos();
            request.answer()
                    .copy()
                    .completeOnTimeout(new Answer.None(), nanos, TimeUnit.NANOSECONDS)
                    .join();
        }
    }

    /** Keeps the request for a later claim, and returns for how long to park its event. */
    synchronized Duration leaveRunning(Request request) {
        byEventId.put(request.event().id(), request);
        return Durations.until(request.retryDue(), clock);
    }

    /** Removes and returns the requests of these events. */
    synchronized IdentityHashMap<ClaimedEvent, Request> take(List<ClaimedEvent> events) {
        IdentityHashMap<ClaimedEvent, Request> taken = new IdentityHashMap<>();
        for (int i = 0; i < events.size() && !byEventId.isEmpty(); i++) {
            Request request = byEventId.remove(events.get(i).id());
            if (request != null) {
                taken.put(events.get(i), request);
                resuming.add(Thread.currentThread());
            }
        }
        return taken;
    }

    private void stayUndecidedUntil(Instant moment) {
        undecidedUntil = moment.isAfter(undecidedUntil) ? moment : undecidedUntil;
    }

    private synchronized void recordTime(Answer answer, Instant began) {
        if (isSuccess(answer)) {
            recentTimes.addLast(Durations.since(began, clock));
            if (recentTimes.size() > TIMES_KEPT) {
                recentTimes.removeFirst();
            }
        }
    }

    private synchronized Duration patience() {
        Duration median = recentTimes.stream()
                .sorted()
                .skip(recentTimes.size() / 2)
                .findFirst()
                .orElse(Duration.ZERO);
        return Durations.max(MIN_PATIENCE, median.multipliedBy(PATIENCE_IN_MEDIANS));
    }

    private static boolean isSuccess(Answer answer) {
        return answer instanceof Answer.Certain certain && certain.outcome().kind() == Outcome.Kind.DELIVERED;
    }
}
