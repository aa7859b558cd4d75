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
 * Collects the sink's answers during one claim, from any thread, and tells the queue's {@link SinkHealth} of each. At the
 * end, {@link #conclude} asks it whom to blame for the failures.
 */
public final class Answers {
    private final SinkHealth health;
    private final Leases leases;
    private final ErrorLog errors;
    private final boolean sample;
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
        sample = plan.kind() == ClaimPlan.Kind.SAMPLE;
    }

    /** Takes over the requests that earlier claims have left running, unless older events have to go before one now. */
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

    /** Returns whether the event may be sent on its route, if it has one. If not, it has its answer. */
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

    synchronized void add(Delivery delivery, Outcome outcome) {
        keep(delivery, recordInHealth(delivery, outcome, Evidence.now()));
    }

    synchronized void add(Delivery delivery, Throwable error) {
        keep(delivery, recordInHealth(delivery, errors.describe(error)));
    }

    /** Starts the request here, because its success is evidence only about the failures that came before it began. */
    synchronized void addRequest(
            Delivery delivery, Supplier<CompletableFuture<Optional<Outcome>>> request, Duration limit) {
        long began = Evidence.now();
        CompletableFuture<Optional<Answer>> answer = request.get()
                .handle((outcome, error) -> error == null
                        ? outcome.map(given -> recordInHealth(delivery, given, began))
                        : Optional.of(recordInHealth(delivery, errors.describe(error))));
        running.put(delivery, leases.start(answer, limit, delivery.endpoint));
    }

    synchronized void addOutage(Failure thrown) {
        outage = outage == null || thrown.retryAfter().compareTo(outage.retryAfter()) > 0 ? thrown : outage;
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
                || (sample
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

    public synchronized boolean any() {
        return anyAnswer;
    }

    synchronized boolean lastWasDelivered() {
        return lastWasDelivered;
    }

    /** Whether to send no more in this claim. A sample is there to try each of its keys. */
    synchronized boolean showOutage() {
        return outage != null
                || (!sample
                        && (anyAnswer || !running.isEmpty())
                        && health.evidence().manyKeysFail());
    }

    /** Gives each failure its blame, and each route's breaker its result. */
    synchronized void conclude() {
        if (sample && anyDelivered) {
            health.evidence().endRun();
        }
        routes.forEach(health::endCall);
        failed.forEach(this::blame);
    }

    /** The outage that the sink has thrown, or that its answers point to. A probe goes on past failures, to find a key that works. */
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

    private void blame(Delivery delivery) {
        if (delivery.answer instanceof Answer.Failed answer && answer.blame() == Evidence.Blame.UNKNOWN) {
            Evidence.Blame blame = health.blame(delivery.event, delivery.destination());
            // In an outage an event is parked only so that an operator can read a message which the summary leaves out.
            boolean staysPending = blame == Evidence.Blame.SINK && delivery.failedAs(Failure.Kind.PROBABLY_OUTAGE);
            delivery.answer = blame == Evidence.Blame.ROUTE
                    ? awaitRoute(delivery, answer.failure())
                    : staysPending ? null : new Answer.Failed(answer.failure(), blame);
        }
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

    private void settle(Delivery delivery, Leases.Request request) {
        if (request.answer().isDone()) {
            request.answer().join().ifPresent(answer -> keep(delivery, answer));
        } else {
            delivery.answer = new Answer.Running(leases.keep(delivery.event, request));
        }
    }

    // The two below also run on the threads of requests, with no lock and perhaps after the claim has ended.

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

    private void keep(Delivery delivery, Answer answer) {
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
}
