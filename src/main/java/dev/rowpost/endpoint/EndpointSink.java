package dev.rowpost.endpoint;

import dev.rowpost.api.Failure;
import dev.rowpost.api.Sink;
import java.time.Duration;

/** A routed stream sink that sends each event to its route's endpoint. It is given only events that have one. */
public interface EndpointSink extends Sink {
    /** The answer that disables an endpoint at once. */
    Failure GONE = Failure.of(Failure.Kind.PROBABLY_OUTAGE, "HTTP 410").withAdvice("Tell the endpoint's owner");

    /** For how long one endpoint may keep the events of others waiting, for an answer or for a free slot. */
    Duration PATIENCE = Duration.ofMillis(100);

    /** An endpoint that has failed for so long is disabled. */
    Duration giveUpAfter();
}
