package dev.rowpost.worker.delivery;

import dev.rowpost.api.Failure;
import dev.rowpost.api.Sink;
import dev.rowpost.endpoint.Endpoint;
import dev.rowpost.endpoint.EndpointSink;
import dev.rowpost.queue.Claim;
import dev.rowpost.queue.Endpoints.Result;
import dev.rowpost.transform.TransformedEvent;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What a claim does for a sink that has endpoints, in this order. For any other sink they do nothing. */
public final class EndpointSteps {
    private EndpointSteps() {}

    /** Before the events are sent: gives each its route's endpoint, or else an answer. */
    static void assign(Claim claim, Sink sink, List<Delivery> deliveries) {
        if (!(sink instanceof EndpointSink)) {
            return;
        }
        Set<String> routes = deliveries.stream()
                .map(delivery -> Objects.requireNonNull(delivery.route))
                .collect(Collectors.toSet());
        Map<String, Endpoint> endpoints =
                routes.isEmpty() ? Map.of() : claim.endpoints().find(routes);
        for (Delivery delivery : deliveries) {
            TransformedEvent message = Objects.requireNonNull(delivery.message);
            Endpoint endpoint = endpoints.get(delivery.route);
            if (endpoint == null || !endpoint.takes(message)) {
                delivery.answer = new Answer.Skipped();
            } else {
                delivery.endpoint = endpoint;
                delivery.message = message.to(endpoint);
                delivery.answer = endpoint.disabled() ? new Answer.Disabled() : null;
            }
        }
    }

    /** Before they are marked: a failure doesn't count if its endpoint has changed meanwhile, and the event is soon tried again. */
    public static void retryIfChanged(Claim claim, Sink sink, List<Delivery> deliveries) {
        if (!(sink instanceof EndpointSink)) {
            return;
        }
        List<Delivery> failed = deliveries.stream()
                .filter(one -> one.endpoint != null
                        && (one.answer instanceof Answer.Failed || one.answer instanceof Answer.Disabled))
                .toList();
        if (failed.isEmpty()) {
            return;
        }
        Predicate<Endpoint> isUnchanged = claim.endpoints()
                .lock(failed.stream()
                        .map(one -> Objects.requireNonNull(one.endpoint))
                        .toList());
        failed.stream()
                .filter(one -> !isUnchanged.test(Objects.requireNonNull(one.endpoint)))
                .forEach(one -> one.answer = new Answer.PutOff(Duration.ZERO, null));
    }

    /** After they are marked: stores each endpoint's result, and disables one that is gone or has failed for too long. */
    public static void recordResults(Claim claim, Sink sink, List<Delivery> deliveries) {
        if (sink instanceof EndpointSink withEndpoints) {
            BinaryOperator<Result> weightier = BinaryOperator.maxBy(Comparator.comparing(Result::kind));
            Map<UUID, Result> results = new HashMap<>();
            deliveries.forEach(delivery -> resultOf(delivery)
                    .ifPresent(result -> results.merge(result.endpoint().revision(), result, weightier)));
            if (!results.isEmpty()) {
                claim.endpoints().note(results.values(), withEndpoints.giveUpAfter());
            }
        }
    }

    /** An event that the sink itself has rejected, as for its size, says nothing about the endpoint. */
    private static Optional<Result> resultOf(Delivery delivery) {
        Endpoint endpoint = delivery.endpoint;
        if (endpoint != null && delivery.fromSink instanceof Answer.Delivered) {
            return Optional.of(new Result(endpoint, Result.Kind.DELIVERED, ""));
        } else if (endpoint != null
                && delivery.fromSink instanceof Answer.Failed failed
                && failed.failure().kind() != Failure.Kind.REJECTED) {
            Result.Kind kind = failed.failure().equals(EndpointSink.GONE) ? Result.Kind.GONE : Result.Kind.FAILED;
            return Optional.of(new Result(endpoint, kind, failed.failure().message()));
        }
        return Optional.empty();
    }
}
