package dev.rowpost.worker.delivery;

import dev.rowpost.endpoint.Endpoint;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.worker.flow.Durations;
import dev.rowpost.worker.flow.SinkTraits;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A queue's requests that outlast their claims, so that a slow key doesn't hold the others.
 *
 * <p>The event of such a request is leased until after the request's limit, which holds its key for every worker. When the
 * answer comes, this worker's next claim ends the lease and uses that answer. If the worker dies first, the lease runs
 * out and the event is sent again.
 */
public final class Leases {
    /** A request that outlasts its claim is outside the memory budget, so a larger event's is waited for. */
    private static final int MAX_EVENT_BYTES = 1 << 20;

    private static final Duration MIN_PATIENCE = Duration.ofMillis(500);
    private static final int PATIENCE_IN_MEDIANS = 4;
    private static final int TIMES_KEPT = 15;

    /** The time to mark an answer that came at the request's limit. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** With a fixed patience, a claim may wait this much longer for each event that it has sent before. */
    private static final Duration PATIENCE_PER_EVENT = Duration.ofMillis(1);

    /** A request for one event. Its answer never completes exceptionally. */
    record Request(
            CompletableFuture<Optional<Answer>> answer,
            Instant began,
            Instant leaseEnd,
            @Nullable Endpoint endpoint) {
        boolean isDelivered() {
            return answer.getNow(Optional.empty()).equals(Optional.of(Answer.DELIVERED));
        }
    }

    private final Clock clock;
    private final Optional<Duration> fixedPatience;
    private final Map<Long, Request> byEventId = new ConcurrentHashMap<>();
    private final Deque<Duration> recentTimes = new ArrayDeque<>();

    public Leases(Clock clock, SinkTraits sink) {
        this.clock = clock;
        fixedPatience = sink.patience();
    }

    /** The events whose answers have come. An answer is forgotten once its lease has ended, as any worker may have the event. */
    public List<Long> answered() {
        byEventId
                .values()
                .removeIf(
                        request -> request.answer().isDone() && clock.instant().isAfter(request.leaseEnd()));
        return byEventId.entrySet().stream()
                .filter(entry -> entry.getValue().answer().isDone())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Waits until every request has its answer, which its limit bounds. */
    public void awaitAll() {
        byEventId.values().forEach(request -> request.answer().join());
    }

    Request start(CompletableFuture<Optional<Answer>> answer, Duration limit, @Nullable Endpoint endpoint) {
        Instant began = clock.instant();
        return new Request(
                answer.thenApply(given -> timed(given, began)),
                began,
                began.plus(limit).plus(GRACE),
                endpoint);
    }

    /**
     * Whether a claim that has waited so long for its earlier requests waits for the next ones at all. A key's events go one
     * after the other, so even an endpoint that answers in time could keep the claim's lanes for seconds.
     */
    boolean mayWait(Duration waited, int requests) {
        return fixedPatience
                .map(fixed -> waited.compareTo(fixed.plus(PATIENCE_PER_EVENT.multipliedBy(requests))) < 0)
                .orElse(true);
    }

    /** A sink with a fixed patience limits the memory of its open requests itself. */
    boolean mayOutlastClaim(ClaimedEvent event) {
        return fixedPatience.isPresent() || event.size() <= MAX_EVENT_BYTES;
    }

    /** Waits until the request has ended, or has taken much longer than most. */
    void awaitBriefly(Request request) {
        if (!request.answer().isDone()) {
            long nanos = Durations.until(
                            request.began().plus(fixedPatience.orElseGet(this::patienceByRecentTimes)), clock)
                    .toNanos();
            request.answer()
                    .copy()
                    .completeOnTimeout(Optional.empty(), nanos, TimeUnit.NANOSECONDS)
                    .join();
        }
    }

    /** Keeps the request for a later claim, and returns for how long to lease its event. */
    Duration keep(ClaimedEvent event, Request request) {
        byEventId.put(event.id(), request);
        return Durations.until(request.leaseEnd(), clock);
    }

    boolean isEmpty() {
        return byEventId.isEmpty();
    }

    Optional<Request> take(ClaimedEvent event) {
        return Optional.ofNullable(byEventId.remove(event.id()));
    }

    private synchronized Optional<Answer> timed(Optional<Answer> answer, Instant began) {
        if (answer.equals(Optional.of(Answer.DELIVERED))) {
            recentTimes.addLast(Durations.since(began, clock));
            if (recentTimes.size() > TIMES_KEPT) {
                recentTimes.removeFirst();
            }
        }
        return answer;
    }

    private synchronized Duration patienceByRecentTimes() {
        Duration median = recentTimes.stream()
                .sorted()
                .skip(recentTimes.size() / 2)
                .findFirst()
                .orElse(Duration.ZERO);
        return Durations.max(MIN_PATIENCE, median.multipliedBy(PATIENCE_IN_MEDIANS));
    }
}
