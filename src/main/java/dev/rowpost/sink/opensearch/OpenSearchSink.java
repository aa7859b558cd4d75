package dev.rowpost.sink.opensearch;

import dev.rowpost.api.Batch;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.Table;
import dev.rowpost.sink.CopyReader;
import dev.rowpost.sink.HttpReply;
import dev.rowpost.sink.Verifiable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.databind.JsonNode;

/** Sends a batch in requests of a size that the cluster takes, in time. */
final class OpenSearchSink implements Sink, Verifiable {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(15);
    private static final long MAX_REQUEST_BYTES = 5 << 20;
    private static final int TOO_LARGE = 413;

    private final Optional<Duration> userTimeout;
    private final Duration timeout;
    private final Cluster cluster;
    private final Indexes indexes;
    private final Layout layout;
    private final long versionOffset;

    /** Halved when a request was too large or too slow, and regained bit by bit. */
    private final AtomicLong requestBytes = new AtomicLong(MAX_REQUEST_BYTES);

    OpenSearchSink(Options options) {
        userTimeout = options.duration("timeout");
        timeout = userTimeout.orElse(DEFAULT_TIMEOUT);
        cluster = new Cluster(options, timeout);
        indexes = new Indexes(options, cluster);
        layout = new Layout(options, indexes);
        versionOffset =
                options.number("version_offset", 0, BulkAnswers.MAX_OFFSET).orElse(BulkAnswers.VERSION_STEP);
    }

    @Override
    public Kind kind() {
        return Kind.COPY;
    }

    @Override
    public Duration timeout() {
        return userTimeout.orElse(Duration.ZERO);
    }

    @Override
    public void check(List<Table> tables) {
        layout.check(tables, timeout);
    }

    @Override
    public CopyReader read(Table table, List<Table> all) {
        return new IndexReader(cluster, table, layout.check(all, timeout));
    }

    @Override
    public void deliver(Batch batch) throws IOException {
        int next = 0;
        do {
            BulkRequest request = new BulkRequest(layout, versionOffset, batch, next, requestBytes.get());
            if (request.items().isEmpty() || send(batch, request)) {
                next = request.end();
            } else {
                requestBytes.set(request.body().size() / 2);
                next = request.items().get(0).position();
            }
        } while (next < batch.events().size() && !batch.shouldWrapUp());
    }

    /** Returns false if the events have to go in smaller requests. */
    private boolean send(Batch batch, BulkRequest request) {
        requireIndexes(batch, request);
        // An index forgets a deleted document's version, so a worker that slept through its claim must stop here.
        batch.confirmClaim();
        Duration limit = limit(batch);
        HttpReply reply;
        try {
            reply = cluster.send(
                    "POST",
                    bulkPath(limit),
                    "application/x-ndjson",
                    request.body().publisher(),
                    limit);
        } catch (IOException e) {
            if (batch.timeLeft().toMillis() <= 1) {
                return false;
            }
            // Only a cluster that answers another request shows that this one was at fault.
            requireIndexes(batch, request);
            return answerIfAlone(batch, request, Outcome.retry(String.valueOf(e.getMessage())));
        }
        if (reply.status() == TOO_LARGE) {
            String message = "the document of " + request.body().size() + " bytes is too large (HTTP 413); raise "
                    + "http.max_content_length and requeue it, or leave the large column out of the capture";
            return answerIfAlone(batch, request, Outcome.rejected(message));
        }
        answer(batch, request, reply);
        requestBytes.updateAndGet(bytes -> Math.min(MAX_REQUEST_BYTES, bytes + bytes / 8 + 1));
        return true;
    }

    private void answer(Batch batch, BulkRequest request, HttpReply reply) {
        if (HttpReply.isOutage(reply.status())) {
            throw reply.outage();
        }
        if (!reply.isSuccess()) {
            Outcome outcome = HttpReply.failure(reply.status(), reply.excerpt());
            if (outcome.kind() == Outcome.Kind.REJECTED) {
                throw new EventRejectedException(outcome.message());
            }
            request.items().forEach(item -> batch.answer(item.position(), outcome));
            return;
        }
        JsonNode results = Cluster.parse(reply).path("items");
        if (results.size() != request.items().size()) {
            throw cluster.stranger();
        }
        new BulkAnswers(batch, versionOffset).give(request.items(), results);
    }

    private static boolean answerIfAlone(Batch batch, BulkRequest request, Outcome outcome) {
        boolean alone = request.items().size() == 1;
        if (alone) {
            batch.answer(request.items().get(0).position(), outcome);
        }
        return alone;
    }

    private void requireIndexes(Batch batch, BulkRequest request) {
        request.indexes().forEach(index -> indexes.require(index, limit(batch)));
    }

    /** The cluster waits a minute for a missing shard. Told to give up before we do, it says what is wrong. */
    private static String bulkPath(Duration limit) {
        return "/_bulk?filter_path=items.*.status,items.*.error&timeout=" + limit.toMillis() / 2 + "ms";
    }

    private Duration limit(Batch batch) {
        Duration left = batch.timeLeft();
        return left.compareTo(timeout) < 0 ? left : timeout;
    }
}
