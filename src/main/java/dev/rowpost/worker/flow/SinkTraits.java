package dev.rowpost.worker.flow;

import dev.rowpost.api.Sink;
import dev.rowpost.endpoint.EndpointSink;
import java.time.Duration;
import java.util.Optional;

/**
 * What the pace of a queue depends on, besides what the worker measures.
 *
 * @param backlog how claims share a backlog
 * @param patience how long a claim waits for a request. With none, that follows the sink's recent requests.
 * @param routesCountForQueue whether many failing routes are an outage of the whole queue
 */
public record SinkTraits(Backlog backlog, Optional<Duration> patience, boolean routesCountForQueue) {
    public static final SinkTraits USUAL = new SinkTraits(Backlog.BY_SPEED, Optional.empty(), true);

    /** How claims share a backlog. */
    public enum Backlog {
        /** The slower the sink, the fewer lanes a claim takes. */
        BY_SPEED,
        /** Nearly every claim waits for a slow request, so a claim for each lane would make a round take seconds. */
        SEVERAL_LANES,
        /** Claims start at their full size, and are never made smaller to share. */
        LARGE_BATCHES
    }

    public static SinkTraits of(Sink sink) {
        if (sink instanceof EndpointSink) {
            // Customers' endpoints have nothing in common: neither their speed nor their outages.
            return new SinkTraits(Backlog.SEVERAL_LANES, Optional.of(EndpointSink.PATIENCE), false);
        }
        return sink.flushInterval().isZero() ? USUAL : new SinkTraits(Backlog.LARGE_BATCHES, Optional.empty(), true);
    }
}
