package dev.rowpost.sink.opensearch;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Table;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.http.HttpReply;
import dev.rowpost.sink.http.RequestTimeouts;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Makes one batch's {@code _bulk} calls, and handles the failures of a whole request. */
final class BulkSender {
    private static final int TOO_LARGE = 413;
    private static final Pattern PRESSURE = Pattern.compile(
            "coordinating_operation_bytes=(\\d{1,18}), max_coordinating(?:_and_primary)?_bytes=(\\d{1,18})");

    private final Cluster cluster;
    private final Indexes indexes;
    private final Batch batch;
    private final BulkAnswers answers;
    private final RequestTimeouts timeouts;

    BulkSender(Cluster cluster, Indexes indexes, long versionOffset, Batch batch, Duration timeout) {
        this.cluster = cluster;
        this.indexes = indexes;
        this.batch = batch;
        answers = new BulkAnswers(batch, versionOffset, this::isAbsent);
        timeouts = new RequestTimeouts(batch, timeout);
    }

    /** Returns false if the events have to go in smaller requests. */
    boolean send(BulkRequest request) throws IOException {
        Map<Integer, Long> higherVersions = new TreeMap<>();
        boolean sent = send(request, higherVersions::put);
        if (!higherVersions.isEmpty()) {
            // Rows that this leaves unanswered come again in a later batch.
            send(
                    request.above(batch, higherVersions),
                    (position, version) -> batch.fail(position, BulkAnswers.versionConflict()));
        }
        return sent;
    }

    private boolean send(BulkRequest request, BiConsumer<Integer, Long> onHigherVersion) {
        requireIndexes(request);
        // An index forgets a deleted document's version, so a worker that was frozen until its claim ended must stop
        // here.
        batch.confirmClaim();
        Duration limit = timeouts.limit();
        HttpReply reply;
        try {
            reply = cluster.send(
                    "POST", path(limit), "application/x-ndjson", request.body().entity(), limit);
        } catch (IOException e) {
            Optional<Failure> failure = e.getCause() instanceof TimeoutException
                    ? timeouts.overrun(limit, cluster.endpoint())
                    : Optional.of(RequestTimeouts.brokenConnection(String.valueOf(e.getMessage())));
            if (failure.isEmpty()) {
                return false;
            }
            if (!batch.shouldWrapUp()) {
                // Only a cluster that answers another request shows that this one was at fault.
                requireIndexes(request);
            }
            return failIfAlone(request, failure.get());
        }
        Optional<String> setting = exceededSetting(reply);
        if (setting.isPresent()) {
            String message = "the document of " + request.body().size() + " bytes is too large for the cluster; raise "
                    + setting.get() + " and requeue it, or leave the large column out of the capture";
            return failIfAlone(request, Failures.tooLarge(message).failure());
        }
        answer(request, reply).forEach(onHigherVersion);
        return true;
    }

    /** A node answers 429, as if it were only busy, also to a request that wouldn't fit if it were idle. */
    private static Optional<String> exceededSetting(HttpReply reply) {
        if (reply.status() == TOO_LARGE) {
            return Optional.of("http.max_content_length");
        }
        Matcher sizes = PRESSURE.matcher(reply.isSuccess() ? "" : reply.excerpt());
        return sizes.find() && Long.parseLong(sizes.group(1)) > Long.parseLong(sizes.group(2))
                ? Optional.of("indexing_pressure.memory.limit")
                : Optional.empty();
    }

    private Map<Integer, Long> answer(BulkRequest request, HttpReply reply) {
        if (!reply.isSuccess()) {
            Failure failure = reply.failure();
            // Smaller requests would find an event at fault, but a cluster that asks for a pause must get none.
            throw failure.retryAfter().isZero() ? new FailureException(failure) : reply.outage("");
        }
        JsonNode results = Cluster.parse(reply).path("items");
        if (results.size() != request.items().size()) {
            throw cluster.unexpectedReply();
        }
        return answers.give(request.items(), results);
    }

    private boolean isAbsent(BulkRequest.BulkItem item) {
        String path = "/" + Cluster.segment(item.index()) + "/_mget?_source=false";
        JsonNode reply =
                cluster.call("POST", path, Map.of("ids", List.of(item.id())), timeouts.limit(), "security_exception");
        return !reply.at("/docs/0/found").asBoolean(true);
    }

    private boolean failIfAlone(BulkRequest request, Failure failure) {
        boolean alone = request.items().size() == 1;
        if (alone) {
            batch.fail(request.items().get(0).position(), failure);
        }
        return alone;
    }

    private void requireIndexes(BulkRequest request) {
        request.tables().forEach(table -> indexes.require(table, timeouts.limit()));
    }

    /** The index comes first, because its mappings decide. */
    Documents documentsOf(Table table) {
        if (Documents.needMappings(table)) {
            indexes.require(table, timeouts.limit());
        }
        return indexes.documentsOf(table, timeouts.limit());
    }

    /** The cluster waits a minute for a missing shard. With a timeout below ours, it reports the cause instead. */
    static String path(Duration limit) {
        return "/_bulk?filter_path=items.*.status,items.*.error&timeout=" + limit.toMillis() / 2 + "ms";
    }
}
