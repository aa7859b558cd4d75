package dev.rowpost.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.sink.RowIds;
import dev.rowpost.sink.http.HttpReply;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.databind.JsonNode;

/**
 * Writes a chunk's rows with version 0, which is below every event's. The index takes such a document only if it knows
 * nothing of the id, so a request that comes late or twice changes nothing. Any other row goes through the queue.
 */
final class ChunkSender {
    /** A chunk is read whole, because the claim can't be confirmed during a read. */
    private static final long MAX_CHUNK_BYTES = 16 << 20;
    /** How many chunks all queues of the process may hold. */
    private static final Semaphore IN_MEMORY = new Semaphore(2);

    private static final long MAX_REQUEST_BYTES = 512 << 10;
    private static final int MAX_OPEN_REQUESTS = 4;
    /** With more rows that the index doesn't take, the queue does better. */
    private static final int MAX_QUEUED = 1000;
    /** Live changes wait for the chunk. */
    private static final Duration MAX_TIME = Duration.ofSeconds(10);

    private record Request(List<Row> rows, CompletableFuture<HttpReply> reply) {}

    private final Cluster cluster;
    private final Indexes indexes;
    private final DocumentLocator locator;
    private final Chunk chunk;
    private final Duration timeout;
    private final Duration timeAtStart;
    private int queued;

    ChunkSender(Cluster cluster, Indexes indexes, DocumentLocator locator, Chunk chunk, Duration timeout) {
        this.cluster = cluster;
        this.indexes = indexes;
        this.locator = locator;
        this.chunk = chunk;
        this.timeout = timeout;
        timeAtStart = chunk.timeLeft();
    }

    boolean send() throws SQLException, IOException {
        if (!IN_MEMORY.tryAcquire()) {
            return false;
        }
        try {
            // During an outage the table isn't read.
            indexes.require(chunk.table(), limit());
            Optional<Iterator<Row>> rows = chunk.read(MAX_CHUNK_BYTES);
            return rows.isPresent() && sendAll(rows.get());
        } finally {
            IN_MEMORY.release();
        }
    }

    private boolean sendAll(Iterator<Row> rows) throws IOException {
        Deque<Request> open = new ArrayDeque<>();
        while (rows.hasNext() || !open.isEmpty()) {
            if (rows.hasNext() && open.size() < MAX_OPEN_REQUESTS) {
                open.add(start(rows));
            } else if (!finish(open.remove())) {
                return false;
            }
        }
        return true;
    }

    private Request start(Iterator<Row> rows) throws IOException {
        Table table = chunk.table();
        RowIds ids = locator.idsOf(table);
        Documents documents = indexes.documentsOf(table, limit());
        byte[] action = ("{\"index\":{\"_index\":" + Cluster.JSON.writeValueAsString(locator.indexOf(table))
                        + ",\"version_type\":\"external\",\"version\":0,\"_id\":\"")
                .getBytes(UTF_8);
        BulkBody body = new BulkBody();
        List<Row> sent = new ArrayList<>();
        while (rows.hasNext() && body.size() < MAX_REQUEST_BYTES) {
            Row row = rows.next();
            body.write(action);
            body.write(JsonStringEncoder.getInstance().quoteAsUTF8(ids.of(row, null)));
            body.write("\"}}\n".getBytes(UTF_8));
            BulkRequest.writeDocument(documents, row, body);
            sent.add(row);
        }
        indexes.require(table, limit());
        chunk.confirmClaim();
        Duration limit = limit();
        return new Request(
                sent, cluster.start("POST", BulkSender.path(limit), "application/x-ndjson", body.entity(), limit));
    }

    private boolean finish(Request request) {
        List<Row> sent = request.rows();
        HttpReply reply = request.reply().join();
        JsonNode results = Cluster.parse(reply).path("items");
        if (!reply.isSuccess() || results.size() != sent.size()) {
            return false;
        }
        for (int i = 0; i < sent.size(); i++) {
            JsonNode result = results.path(i).path("index");
            if (result.has("error") || result.path("status").asInt(500) / 100 != 2) {
                chunk.queue(sent.get(i));
                queued++;
            }
        }
        return queued <= MAX_QUEUED;
    }

    private Duration limit() throws IOException {
        Duration ofClaim = chunk.timeLeft();
        Duration ofChunk = MAX_TIME.minus(timeAtStart.minus(ofClaim));
        Duration left = Collections.min(List.of(ofClaim, ofChunk, timeout));
        if (left.toMillis() <= 0) {
            throw new IOException("the chunk took too long");
        }
        return left;
    }
}
