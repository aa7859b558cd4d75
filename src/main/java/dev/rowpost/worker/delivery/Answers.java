package dev.rowpost.worker.delivery;

import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.worker.flow.Durations;
import dev.rowpost.worker.flow.Evidence;
import dev.rowpost.worker.flow.RouteHealth;
import dev.rowpost.worker.flow.SinkHealth;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects the sink's answers during one claim, from any thread, and adds each to the queue's {@link Evidence}. At the
 * end, {@link #conclude} turns the failures into outcomes.
 */
public final class Answers {
    /** How {@code rowpost.problems} knows these events. */
    private static final String ROUTE_IS_DOWN = "its route is down: ";

    private static final Duration MIN_POSTPONEMENT = Duration.ofSeconds(1);
    private static final Duration MAX_POSTPONEMENT = Duration.ofSeconds(10);
    private static final int FAILURES_PER_SECOND_OF_POSTPONEMENT = 20;

    private final Outcomes outcomes;
    private final Evidence evidence;
    private final LateAnswers late;
    private final ErrorLog errors;
    private final boolean sample;
    private final IdentityHashMap<ClaimedEvent, Answer.Uncertain> failures = new IdentityHashMap<>();

    /** By event id. The threads of late requests read it without the lock. */
    private final Map<Long, RouteHealth> routes = new ConcurrentHashMap<>();

    private final List<LateAnswers.Request> running = new ArrayList<>();
    private @Nullable SinkUnavailableException outage;
    private Duration longestPutOff = Duration.ZERO;
    private boolean anyAnswer;
    private boolean anyDelivered;
    private boolean lastWasDelivered;

    public Answers(Outcomes outcomes, Evidence evidence, LateAnswers late, ErrorLog errors, boolean sample) {
        this.outcomes = outcomes;
        this.evidence = evidence;
        this.late = late;
        this.errors = errors;
        this.sample = sample;
    }

    /** Takes over the requests that earlier claims left running for these events, so that they aren't sent again. */
    public synchronized void resume(List<ClaimedEvent> events) {
        late.take(events).forEach(this::settle);
    }

    /** Counts the event's answer for this route. Returns false, and postpones the event, if the route is down. */
    synchronized boolean admit(ClaimedEvent event, RouteHealth route) {
        routes.put(event.id(), route);
        Optional<SinkUnavailableException> down = route.admit();
        down.ifPresent(cause -> awaitRoute(event, route, String.valueOf(cause.getMessage()), cause.retryAfter()));
        return down.isEmpty();
    }

    synchronized void skip(ClaimedEvent event) {
        outcomes.skip(event);
    }

    /** Fails an event that the sink hasn't seen, which says nothing about the sink. */
    synchronized void reject(ClaimedEvent event, String reason) {
        outcomes.put(event, Outcome.rejected(reason));
    }

    /** Parks an event that the sink has no room for. */
    synchronized void putOff(ClaimedEvent event, Duration delay) {
        outcomes.postpone(event, new Outcomes.Postponement(event.attempts(), null, delay));
        longestPutOff = Durations.max(longestPutOff, delay);
    }

    synchronized void add(ClaimedEvent event, Outcome outcome) {
        apply(event, observe(event, outcome, evidenceFor(event).now()));
    }

    synchronized void add(ClaimedEvent event, Throwable error) {
        apply(event, observe(event, error));
    }

    /** Starts the request here, because its success is evidence only about the failures that came before it began. */
    synchronized void addRequest(
            ClaimedEvent event, Supplier<CompletableFuture<Optional<Outcome>>> request, Duration limit) {
        long began = evidenceFor(event).now();
        CompletableFuture<Optional<Outcome>> result = request.get();
        running.add(late.start(
                event,
                limit,
                result.handle((outcome, error) -> error != null
                        ? observe(
                                event,
                                error instanceof CompletionException
                                        ? Objects.requireNonNullElse(error.getCause(), error)
                                        : error)
                        : outcome.map(given -> observe(event, given, began)).orElseGet(Answer.None::new))));
    }

    synchronized void addOutage(SinkUnavailableException thrown) {
        SinkUnavailableException before = outage;
        outage = before == null || thrown.retryAfter().compareTo(before.retryAfter()) > 0 ? thrown : before;
    }

    /** Waits for a call's requests. A slow one is left running, unless the worker stops or a sample needs its answer. */
    synchronized void awaitRequests(boolean stopping) {
        running.forEach(late::awaitBriefly);
        boolean needAll =
                stopping || (sample && !anyDelivered && running.stream().noneMatch(LateAnswers.Request::isDelivered));
        for (LateAnswers.Request request : running) {
            if (needAll || !request.mayOutlastClaim()) {
                request.answer().join();
            }
            settle(request.event(), request);
        }
        running.clear();
    }

    /** Whether there is an answer for this event, of any kind. */
    synchronized boolean has(ClaimedEvent event) {
        return outcomes.has(event) || (!failures.isEmpty() && failures.containsKey(event));
    }

    /** Whether the sink is certain that this is the event's outcome. */
    synchronized boolean is(ClaimedEvent event, Outcome.Kind kind) {
        return outcomes.is(event, kind);
    }

    synchronized boolean any() {
        return anyAnswer;
    }

    synchronized boolean lastWasDelivered() {
        return lastWasDelivered;
    }

    /** Whether to send no more in this claim. A sample is there to try each of its keys. */
    synchronized boolean showOutage() {
        return outage != null || (!sample && (anyAnswer || !running.isEmpty()) && evidence.manyKeysFail());
    }

    /** Gives each failure its outcome, and returns what the claim has shown about the sink. */
    public synchronized SinkHealth conclude() {
        if (sample && anyDelivered) {
            evidence.endRun();
        }
        failures.forEach(this::conclude);
        if (!longestPutOff.isZero()) {
            // The delay starts when the claim is marked, and so that is when to start expecting its end.
            late.expectRetryWithin(longestPutOff.plus(MIN_POSTPONEMENT));
        }
        return new SinkHealth(outage != null ? outage : evidence.outage().orElse(null), anyAnswer);
    }

    private void conclude(ClaimedEvent event, Answer.Uncertain answer) {
        Evidence.Observation observation = answer.observation();
        RouteHealth route = answer.route();
        Failure failure = observation.failure();
        Duration delay = Durations.max(postponement(), failure.retryAfter());
        switch ((route == null ? evidence : route.evidence()).blame(observation)) {
            case EVENT ->
                outcomes.put(
                        event,
                        failure.kind() == Failure.Kind.PROBABLY_REJECTED
                                ? Outcome.rejected(failure.message())
                                : Outcome.retry(failure.message()),
                        failure.retryAfter());
            case PROBABLY_EVENT -> postpone(event, Math.max(0, event.attempts()), failure, delay);
            case UNKNOWN -> postpone(event, event.attempts(), failure, delay);
            case SINK -> {
                if (route != null) {
                    awaitRoute(event, route, failure.message(), failure.retryAfter());
                } else if (failure.kind() != Failure.Kind.PROBABLY_OUTAGE) {
                    // It is parked only so that an operator can read its message, which the summary may leave out.
                    postpone(event, event.attempts(), failure, Duration.ZERO);
                }
            }
        }
    }

    private void awaitRoute(ClaimedEvent event, RouteHealth route, String cause, Duration retryAfter) {
        outcomes.postpone(
                event, new Outcomes.Postponement(event.attempts(), ROUTE_IS_DOWN + cause, route.delay(retryAfter)));
    }

    private @Nullable RouteHealth routeOf(ClaimedEvent event) {
        return routes.isEmpty() ? null : routes.get(event.id());
    }

    private Evidence evidenceFor(ClaimedEvent event) {
        RouteHealth route = routeOf(event);
        return route == null ? evidence : route.evidence();
    }

    private void postpone(ClaimedEvent event, int attempts, Failure failure, Duration delay) {
        outcomes.postpone(event, new Outcomes.Postponement(attempts, failure.message(), delay));
        late.expectRetryWithin(Durations.min(delay, MAX_POSTPONEMENT));
    }

    /** The more events fail, the longer they wait, so that their retries leave room for other keys. */
    private Duration postponement() {
        return Durations.min(
                MAX_POSTPONEMENT, MIN_POSTPONEMENT.plusSeconds(failures.size() / FAILURES_PER_SECOND_OF_POSTPONEMENT));
    }

    private void settle(ClaimedEvent event, LateAnswers.Request request) {
        if (request.answer().isDone()) {
            apply(event, request.answer().join());
        } else {
            outcomes.postpone(event, new Outcomes.Postponement(event.attempts(), null, late.leaveRunning(request)));
        }
    }

    private Answer observe(ClaimedEvent event, Outcome outcome, long began) {
        if (outcome.kind() == Outcome.Kind.RETRY) {
            return observe(event, new FailureException(Failure.of(outcome)));
        }
        if (outcome.kind() == Outcome.Kind.DELIVERED) {
            evidenceFor(event).recordSuccess(event, began);
        }
        return new Answer.Certain(outcome);
    }

    private Answer observe(ClaimedEvent event, Throwable error) {
        Failure failure = error instanceof FailureException known ? known.failure() : errors.describe(error);
        return switch (failure.kind()) {
            case OUTAGE -> new Answer.Unavailable(new SinkUnavailableException(failure));
            case REJECTED -> new Answer.Certain(Outcome.rejected(failure.message()));
            case AWAITS_ROW -> new Answer.Certain(Outcome.awaitsRow(failure.message()));
            default -> new Answer.Uncertain(evidenceFor(event).recordFailure(event, failure), routeOf(event));
        };
    }

    private void apply(ClaimedEvent event, Answer answer) {
        if (answer instanceof Answer.Certain certain) {
            outcomes.put(event, certain.outcome());
            if (!failures.isEmpty()) {
                failures.remove(event);
            }
            anyAnswer = true;
            lastWasDelivered = certain.outcome().kind() == Outcome.Kind.DELIVERED;
            anyDelivered |= lastWasDelivered;
        } else if (answer instanceof Answer.Uncertain uncertain) {
            outcomes.clear(event);
            failures.put(event, uncertain);
            anyAnswer = true;
            lastWasDelivered = false;
        } else if (answer instanceof Answer.Unavailable unavailable) {
            addOutage(unavailable.outage());
        }
    }
}
