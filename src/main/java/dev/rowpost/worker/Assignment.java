package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Sink;
import dev.rowpost.endpoint.EndpointSink;
import dev.rowpost.transform.Transform;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** A queue, with how and where a worker delivers it. */
public record Assignment(String queue, QueueSettings settings, Sink sink) {
    private static final Duration DEFAULT_CLAIM = Duration.ofSeconds(30);

    /** Refuses a claim that one of the sink's requests could outlast, and a transform that doesn't fit the sink. */
    public Assignment {
        String place = "queues." + queue + ".transform";
        if (settings.transform().isPresent() && sink.kind() == Sink.Kind.COPY) {
            throw new ConfigurationException(
                    place + " is for stream sinks, and this sink keeps a copy that must equal its source;"
                            + " to change what a copy has, define a view and call rowpost.capture_view");
        }
        boolean routed = sink.isRouted();
        if (routed != settings.transform().filter(Transform::hasRoute).isPresent()) {
            throw new ConfigurationException(
                    place
                            + (routed
                                    ? ".route is missing, and the sink has {route} or endpoints; add an expression such as .after.tenant"
                                    : ".route has no effect; put {route} in the sink's url, topic, stream, subject or routing_key"));
        }
        Duration least = Deadline.minClaimTimeout(sink.timeout());
        if (settings.claimTimeout().filter(claim -> claim.compareTo(least) < 0).isPresent()) {
            throw new ConfigurationException("queues." + queue + ".claim_timeout is too short for the sink's timeout;"
                    + " remove it, or raise it to " + (least.toSeconds() + 1) + "s");
        }
    }

    /** Has the sinks of one server share its connections, of which they open at most {@code limit}. */
    public static void shareConnections(List<Assignment> assignments, OptionalInt limit) {
        List<Sink> sinks = assignments.stream().map(Assignment::sink).toList();
        sinks.forEach(sink -> sink.shareConnections(sinks, limit));
    }

    Duration claimTimeout() {
        return settings.claimTimeout().orElse(Durations.max(DEFAULT_CLAIM, Deadline.minClaimTimeout(sink.timeout())));
    }

    /** Under a rate limit a claim has at most a tenth of a second's events, so that they arrive evenly, or one flush interval's. */
    int maxEventsPerClaim() {
        long millis = Math.max(100, sink.flushInterval().toMillis());
        long byRate = settings.rateLimit()
                .map(rate -> Math.max(1, rate * millis / 1000))
                .orElse(Long.MAX_VALUE);
        return (int) Math.min(Math.min(settings.batchSize(), sink.maxBatchSize()), byRate);
    }

    public boolean isCopy() {
        return sink.kind() == Sink.Kind.COPY;
    }

    /** The queue's transform, as its sink needs it. */
    public Optional<Transform> transform() {
        return settings.transform().map(given -> sink instanceof EndpointSink ? given.forCustomers() : given);
    }
}
