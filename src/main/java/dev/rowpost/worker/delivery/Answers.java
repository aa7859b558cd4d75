package dev.rowpost.worker.delivery;

import dev.rowpost.api.Failure;
import dev.rowpost.api.Outcome;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.worker.flow.Durations;
import dev.rowpost.worker.flow.Evidence;
import dev.rowpost.worker.flow.SinkHealth;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects the sink's answers during one claim, from any thread. An {@link Outcome} or a {@link Failure} becomes the
 * {@link Answer} in the event's {@link Delivery}, and is reported to the queue's {@link SinkHealth}. At the end,
 * {@link #conclude} asks {@code SinkHealth} whose fault each failure was.
 *
 * <p>A <b>sample</b> is a claim that tries one event of each of several keys, to learn whether the sink works.
 */
public final class Answers {
    private final SinkHealth health;
    private final Leases leases;
    private final ErrorLog errors;
    private final boolean isSample;
    private final List<Delivery> failed = new ArrayList<>();
    private final Set<String> routes = new HashSet<>();
    private final Map<Delivery, Leases.Request> running = new LinkedHashMap<>();
    private @Nullable Failure outage;
    private Duration waited = Duration.ZERO;
    private int requests;
    private boolean anyAnswer;
    private boolean anyDelivered;
    private boolean lastWasDelivered;

    public Answers(SinkHealth health, Leases leases, ErrorLog errors, ClaimPlan plan) {
        this.health = health;
        this.leases = leases;
        this.errors = errors;
        isSample = plan.kind() == ClaimPlan.Kind.SAMPLE;
    }

    synchronized void add(Delivery delivery, Outcome outcome) {
        store(delivery, recordInHealth(delivery, outcome, Evidence.now()));
    }

    synchronized void add(Delivery delivery, Throwable error) {
        store(delivery, recordInHealth(delivery, errors.describe(error)));
    }

    /** Of several outages, this keeps the one that asks for the longest wait. */
    synchronized void addOutage(Failure thrown) {
        outage = outage == null || thrown.retryAfter().compareTo(outage.retryAfter()) > 0 ? thrown : outage;
    }

    /** Both methods of this name also run on the threads of requests, with no lock and perhaps after the claim has ended. */
    private Answer recordInHealth(Delivery delivery, Outcome outcome, long began) {
        if (outcome.kind() != Outcome.Kind.DELIVERED) {
            return recordInHealth(delivery, Failure.of(outcome));
        }
        health.recordSuccess(delivery.event, delivery.destination(), began);
        return Answer.DELIVERED;
    }

    private Answer recordInHealth(Delivery delivery, Failure failure) {
        return new Answer.Failed(
                failure,
                switch (failure.kind()) {
                    case REJECTED, AWAITS_ROW -> Evidence.Blame.EVENT;
                    case OUTAGE -> Evidence.Blame.SINK;
                    case PROBABLY_REJECTED, RETRY, PROBABLY_OUTAGE -> {
                        health.recordFailure(delivery.event, delivery.destination(), failure);
                        yield Evidence.Blame.UNKNOWN;
                    }
                });
    }

    /** Gives the event its answer. After an outage it gets none, so it stays where it is. */
    private void store(Delivery delivery, Answer answer) {
        if (answer instanceof Answer.Failed down && down.blame() == Evidence.Blame.SINK) {
            addOutage(down.failure());
            return;
        }
        delivery.answer = answer;
        delivery.fromSink = answer;
        anyAnswer = true;
        lastWasDelivered = answer instanceof Answer.Delivered;
        anyDelivered |= lastWasDelivered;
        if (!lastWasDelivered) {
            failed.add(delivery);
        }
    }

    /** Whether the sink has answered for any event. */
    public synchronized boolean any() {
        return anyAnswer;
    }

    synchronized boolean lastWasDelivered() {
        return lastWasDelivered;
    }

    /** Whether the claim should stop sending. A sample goes on however many keys fail, since the next one may work. */
    synchronized boolean indicateOutage() {
        return outage != null
                || (!isSample
                        && (anyAnswer || !running.isEmpty())
                        && health.evidence().manyKeysFail());
    }

    /** Call this after the last answer. It decides whose fault each failure was, and updates the routes' breakers. */
    synchronized void conclude() {
        if (isSample && anyDelivered) {
            health.evidence().endStreak();
        }
        routes.forEach(health::endCall);
        failed.forEach(this::blame);
    }

    private void blame(Delivery delivery) {
        if (delivery.answer instanceof Answer.Failed answer && answer.blame() == Evidence.Blame.UNKNOWN) {
            Evidence.Blame blame = health.blame(delivery.event, delivery.destination());
            // In an outage, an event stays pending if its failure looked like an outage. Any other is parked, so
            // that an operator can read the whole message in last_error.
            boolean staysPending = blame == Evidence.Blame.SINK && delivery.failedAs(Failure.Kind.PROBABLY_OUTAGE);
            delivery.answer = blame == Evidence.Blame.ROUTE
                    ? awaitRoute(delivery, answer.failure())
                    : staysPending ? null : new Answer.Failed(answer.failure(), blame);
        }
    }

    /** The outage that the sink has thrown, or that its failures point to. For a probe only a thrown one counts. */
    public synchronized Optional<Failure> outage(boolean probe) {
        return Optional.ofNullable(outage)
                .or(() -> anyAnswer && !probe ? health.evidence().outage() : Optional.empty());
    }

    /** Gives the queue's breaker the claim's result. */
    public synchronized void tellBreaker() {
        if (outage != null) {
            health.breaker().recordOutage(outage);
        } else if (anyAnswer) {
            health.endCall(null);
        }
    }

    // The methods below are for a sink that answers later, as a webhook does.

    /** Starts the request, and notes when. Its success is evidence only about the failures from before that moment. */
    synchronized void addRequest(
            Delivery delivery, Supplier<CompletableFuture<Optional<Outcome>>> request, Duration limit) {
        long began = Evidence.now();
        CompletableFuture<Optional<Answer>> answer = request.get()
                .handle((outcome, error) -> error == null
                        ? outcome.map(given -> recordInHealth(delivery, given, began))
                        : Optional.of(recordInHealth(delivery, errors.describe(error))));
        running.put(delivery, leases.start(answer, limit, delivery.endpoint));
    }

    /** Waits for a call's requests. A slow one is left running, unless the worker stops or a sample needs its answer. */
    synchronized void awaitRequests(boolean stopping) {
        long began = System.nanoTime();
        if (leases.mayWait(waited, requests)) {
            running.values().forEach(leases::awaitBriefly);
        }
        waited = waited.plusNanos(System.nanoTime() - began);
        requests += running.size();
        boolean needAll = stopping
                || (isSample
                        && health.routesCountForQueue()
                        && !anyDelivered
                        && running.values().stream().noneMatch(Leases.Request::isDelivered));
        running.forEach((delivery, request) -> {
            if (needAll || !leases.mayOutlastClaim(delivery.event)) {
                request.answer().join();
            }
            settle(delivery, request);
        });
        running.clear();
    }

    /** Stores the request's answer if it has come. Otherwise the event is leased, and a later claim takes the answer. */
    private void settle(Delivery delivery, Leases.Request request) {
        if (request.answer().isDone()) {
            request.answer().join().ifPresent(answer -> store(delivery, answer));
        } else {
            delivery.answer = new Answer.Running(leases.keep(delivery.event, request));
        }
    }

    /**
     * Takes over the requests that earlier claims have left running. A request is dropped if its key now has an older
     * parked event, which must be sent first.
     */
    synchronized void resume(List<Delivery> deliveries, ParkedKeys parked) {
        if (leases.isEmpty()) {
            return;
        }
        for (Delivery delivery : deliveries) {
            leases.take(delivery.event)
                    .filter(request -> !parked.hasEarlier(delivery.event))
                    .ifPresent(request -> {
                        delivery.endpoint = request.endpoint();
                        settle(delivery, request);
                    });
        }
    }

    // The methods below are for events that have a route.

    /** Returns whether the event may be sent. If its route is down, it gets an answer that makes it wait for the route. */
    synchronized boolean admit(Delivery delivery) {
        String route = delivery.destination();
        if (route == null) {
            return true;
        }
        Optional<Failure> down = health.admit(route);
        down.ifPresentOrElse(
                cause -> delivery.answer = awaitRoute(delivery, cause.withMessage(cause.summary())),
                () -> routes.add(route));
        return down.isEmpty();
    }

    private Answer awaitRoute(Delivery delivery, Failure failure) {
        Duration untilProbe = delivery.endpoint != null
                ? SinkHealth.probeDelay(delivery.endpoint)
                : health.probeDelay(Objects.requireNonNull(delivery.route));
        Duration delay = Durations.max(untilProbe, failure.retryAfter());
        return new Answer.Failed(
                failure.withMessage("its route is down: " + failure.message()).withRetryAfter(delay),
                Evidence.Blame.ROUTE);
    }
}
